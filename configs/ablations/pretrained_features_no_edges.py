# As pretrained_features.py, with the area map in place of the text edges.
_base_ = "pretrained_features.py"
model = dict(neck=dict(edge_operator=dict(type="NoEdges")))
