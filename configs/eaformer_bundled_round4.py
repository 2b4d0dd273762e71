# The longest round: clip art among the generated text, photos at every scale, and a stronger optimiser.
_base_ = "eaformer_bundled_round3.py"
generated, pages, photos = _base_.train_dataloader.dataset.datasets
generated.update(seed=5, drawings=_base_.root + "/drawings")
pages.pipeline[2].max_stretch = 1.3
photos.pipeline[2].update(scale_range=(0.17, 1.3), max_turn=25, max_stretch=1.45, sideways_prob=0.1)
photos.pipeline[3].update(invert_prob=0.2, max_boost=1.8)
train_dataloader = dict(batch_size=8, sampler=dict(shares=[0.65, 0.1, 0.25]))
model = dict(loss_area=dict(dice_weight=0.5))  # so that small words count
optim_wrapper = dict(optimizer=dict(type="Soap", lr=8e-4))
randomness = dict(seed=5)
train_cfg = dict(max_iters=11_500, val_interval=11_500)
