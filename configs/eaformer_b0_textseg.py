_base_ = "eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(base_channels=16)),
    backbone=dict(arch="b0", init_cfg=dict(checkpoint=_base_.mit_weights + "mit_b0_20220624-7e0fe6dd.pth")),
    decode_head=dict(in_channels=[32, 64, 160, 256]),
)
