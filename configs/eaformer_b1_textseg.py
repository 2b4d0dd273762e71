_base_ = "eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(base_channels=32)),
    backbone=dict(arch="b1", init_cfg=dict(checkpoint=_base_.mit_weights + "mit_b1_20220624-02e5a6a1.pth")),
)
