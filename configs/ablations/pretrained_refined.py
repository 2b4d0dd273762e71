# The pretrained detector, and our refinement at full resolution.
_base_ = "../parts/pretrained_detector.py"
model = dict(decode_head=dict(refine=True))
