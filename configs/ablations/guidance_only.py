# Every edge reaches the cross-attention, with no detector.
_base_ = "../eaformer_textseg.py"
model = dict(neck=dict(filter_edges=False))
