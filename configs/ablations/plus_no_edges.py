# The best variant, with the area map in place of the text edges.
_base_ = "../eaformer_plus_textseg.py"
model = dict(neck=dict(edge_operator=dict(type="NoEdges")))
