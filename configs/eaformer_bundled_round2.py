# A later round: the same data, but the photos have strokes from tools/pseudo_label.py.
# Give it the previous round's weights with `--cfg-options load_from=FILE`.
_base_ = "eaformer_bundled.py"
model = dict(neck=dict(detector=dict(body=dict(init_cfg=None))))
generated, pages, photos = _base_.train_dataloader.dataset.datasets
generated.seed = 2
pages.pipeline[2].scale_range = (0.35, 2.2)
pages.pipeline[4].max_boost = 3.0
photos.drawn_masks = "{{$EAFORMER_LABELS:work_dirs/drawn_masks}}"
photos.pipeline[3].max_blur = 2.0
train_dataloader = dict(sampler=dict(shares=[0.56, 0.16, 0.28]))
optim_wrapper = dict(optimizer=dict(lr=7e-4))
randomness = dict(seed=2)
train_cfg = dict(max_iters=2500, val_interval=2500)
