# The paper's model, at B5.
_base_ = "preprocessor.py"
mit_weights = "https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/segformer/"
model = dict(
    type="EAFormer",
    data_preprocessor=dict(size=(1024, 1024)),
    neck=dict(type="TextEdgeExtractor", detector=dict(base_channels=56)),
    backbone=dict(
        type="EdgeGuidedMiT",
        arch="b5",
        drop_path_rate=0.1,
        init_cfg=dict(type="Pretrained", checkpoint=mit_weights + "mit_b5_20220624-658746d9.pth"),
    ),
    decode_head=dict(type="EAFormerHead", in_channels=[64, 128, 320, 512], norm_cfg=dict(type="SyncBN")),
    loss_area=dict(loss_weight=1.0),  # the paper's lambda
    train_cfg=dict(precision="auto"),
    test_cfg=dict(mode="slide", crop_size=(1024, 1024), stride=(768, 768), precision="fp32"),
)
