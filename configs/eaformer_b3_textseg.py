_base_ = "eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(base_channels=48)),
    backbone=dict(arch="b3", init_cfg=dict(checkpoint=_base_.mit_weights + "mit_b3_20220624-13b1141c.pth")),
)
