_base_ = "eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(base_channels=32)),
    backbone=dict(arch="b2", init_cfg=dict(checkpoint=_base_.mit_weights + "mit_b2_20220624-66e8bf70.pth")),
)
