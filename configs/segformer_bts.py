# The baseline: the same run without edges, which leaves SegFormer.
_base_ = "eaformer_bts.py"
model = dict(neck=None, backbone=dict(fusion_stage=None))
