# The best variant in docs/ablations.md: the pretrained detector, its features in stage 1, and refinement.
_base_ = "parts/pretrained_detector.py"
model = dict(backbone=dict(lateral_channels=[64]), decode_head=dict(refine=True))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={"backbone.laterals": dict(lr_mult=10)}))  # a new layer
