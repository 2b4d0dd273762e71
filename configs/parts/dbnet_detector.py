# The paper's best variant: a frozen DBNet says where words are. EAFORMER_DETECTOR is its ONNX file.
_base_ = "../eaformer_textseg.py"
model = dict(
    neck=dict(detector=dict(_delete_=True, type="OnnxDBNet", onnx_file="{{$EAFORMER_DETECTOR:dbnet.onnx}}"))
)
