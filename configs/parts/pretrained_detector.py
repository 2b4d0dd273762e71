# The bundled weights' detector says where words are. It is frozen, and nothing is downloaded for it.
_base_ = ["../eaformer_textseg.py", "../_base_/models/bundled_detector.py"]
bundled = dict(type="Pretrained", checkpoint="eaformer://small.safetensors", prefix="neck.detector.")
model = dict(neck=dict(detector=dict(_base_.bundled_detector, frozen=True, init_cfg=bundled)))
