_base_ = "eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(base_channels=48)),
    backbone=dict(arch="b4", init_cfg=dict(checkpoint=_base_.mit_weights + "mit_b4_20220624-d588d980.pth")),
)
