# A backbone of mmdet's as the detector's body. in_channels are the widths of the levels that it returns.
_base_ = "../eaformer_textseg.py"
body = dict(
    type="mmdet.ResNet",
    depth=18,
    norm_eval=False,
    init_cfg=dict(
        type="Pretrained",
        checkpoint="https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors",
    ),
)
model = dict(neck=dict(detector=dict(body=body, in_channels=[64, 128, 256, 512])))
