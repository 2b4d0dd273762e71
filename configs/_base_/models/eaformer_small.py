# The model that trains on a CPU. Most of its work is done by three stages of an ImageNet ResNet-18.
_base_ = "preprocessor.py"
resnet_weights = "https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors"
model = dict(
    type="EAFormer",
    data_preprocessor=dict(size=(256, 256)),
    neck=dict(
        type="TextEdgeExtractor",
        detector=dict(
            body=dict(
                type="ResNet",
                depth=18,
                num_stages=3,
                strides=(1, 2, 2),
                dilations=(1, 1, 1),
                out_indices=(0, 1, 2),
                init_cfg=dict(type="Pretrained", checkpoint=resnet_weights),
            ),
            in_channels=[64, 128, 256],
            shrink=1,
        ),
    ),
    backbone=dict(
        type="EdgeGuidedMiT",
        embed_dims=16,
        num_heads=(1, 2, 8, 12),
        num_layers=(0, 0, 1, 2),
        mlp_ratio=3,
        window=256,
        lateral_channels=[64, 128, 256],
    ),
    share_detector=True,
    decode_head=dict(
        type="EAFormerHead",
        in_channels=[16 + 64, 32 + 128, 128 + 256, 192],
        channels=48,
        dropout_ratio=0,
        refine=True,
        loss_decode=dict(type="TextLoss", dice_weight=0.5),
    ),
    loss_area=dict(loss_weight=0.5),
    train_cfg=dict(precision="auto"),
    test_cfg=dict(mode="slide", crop_size=(1024, 1024), stride=(768, 768), precision="fp32"),
)
