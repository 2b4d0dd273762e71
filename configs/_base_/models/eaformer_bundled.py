# The model of the bundled weights. Nearly all its work is in convolutions that run fast in int8.
_base_ = ["preprocessor.py", "bundled_detector.py"]
resnet_weights = "https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors"
detector = _base_.bundled_detector
detector.body.encoder.init_cfg = dict(type="Pretrained", checkpoint=resnet_weights)
suspected = dict(thinner_than=3, least_area=-2.5, least_opinion=0)  # where a finer pass runs
model = dict(
    type="EAFormer",
    data_preprocessor=dict(size=(256, 256)),
    neck=dict(type="TextEdgeExtractor", detector=detector, judge=dict(type="TextJudge")),
    backbone=dict(type="GatedStrokeEncoder"),
    decode_head=dict(
        type="SubpixelHead",
        loss_decode=dict(type="TextLoss", dice_weight=1.0),
        loss_hints=dict(loss_weight=0.3, dice_weight=0.5),
    ),
    loss_area=dict(loss_weight=0.3, dice_weight=0.5),  # Dice, so that small words count
    train_cfg=dict(precision="auto"),
    test_cfg=dict(
        mode="slide",
        crop_size=(1024, 1024),
        stride=(768, 768),
        precision="fp32",
        # The rest is for Predictor.
        every_scale=True,
        # Chosen on held-back pictures. The judge drops what a bold full-size pass finds in error.
        passes=dict(
            margin=16,
            full_size=dict(widths=(0, 1.5, 2.5, 6, 12), trusts=(0.9, 0.9, 0.7, 0.3, 0), **suspected),
            enlarged=dict(widths=(0, 1.5, 2.2, 3), trusts=(0.7, 0.4, 0.3, 0), **suspected),
        ),
        verdict=[-0.073, 0.569, 0.024, 0.089, 0.165, 0.247],  # from tools/train_judge.py
    ),
)
