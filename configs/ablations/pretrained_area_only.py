# The pretrained detector's area map reaches the cross-attention in place of the text edges.
_base_ = "../parts/pretrained_detector.py"
model = dict(neck=dict(edge_operator=dict(type="NoEdges")))
