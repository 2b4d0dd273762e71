# A long round, after labelling the photos again with the second round's weights.
_base_ = "eaformer_bundled_round2.py"
# Four unlike pictures give poor batch statistics, so the detector keeps those that it has.
model = dict(neck=dict(detector=dict(body=dict(norm_eval=True))))
efficient_conv_bn_eval = ["neck.detector.body"]
_base_.train_dataloader.dataset.datasets[0].seed = 3
randomness = dict(seed=3)
train_cfg = dict(max_iters=11_000, val_interval=11_000)
