# The baseline: the same run without edges, which leaves SegFormer.
_base_ = "eaformer_cocots_reannotated.py"
model = dict(neck=None, backbone=dict(fusion_stage=None))
