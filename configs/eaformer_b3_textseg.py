_base_ = "eaformer_textseg.py"
arch = "b3"
size = _base_.sizes[arch]
model = dict(
    neck=dict(detector=dict(base_channels=size.detector_width)),
    backbone=dict(arch=arch, init_cfg=dict(checkpoint=_base_.mit_weights + size.file)),
    decode_head=dict(in_channels=size.widths),
)
