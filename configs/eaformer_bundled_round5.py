# More weight on what is small: crops go to each word alike, and the Dice loss is doubled.
_base_ = "eaformer_bundled_round4.py"
generated, pages, photos = _base_.train_dataloader.dataset.datasets
generated.seed = 6
photos.pipeline[2].update(scale_range=(0.2, 1.3), by_word=True)
model = dict(decode_head=dict(loss_decode=dict(dice_weight=1.0)))
optim_wrapper = dict(optimizer=dict(lr=6e-4))
randomness = dict(seed=6)
train_cfg = dict(max_iters=9000, val_interval=9000)
