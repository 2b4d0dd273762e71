# The pretrained detector, refinement, and the detector's features added to the encoder's first stage.
_base_ = "pretrained_refined.py"
model = dict(backbone=dict(lateral_channels=[64]))
