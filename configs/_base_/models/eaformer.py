# The paper's model. EAFORMER_SIZE chooses from b0 to b5, and the paper's own size is b5.
_base_ = "preprocessor.py"
mit_weights = "https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/segformer/"
sizes = dict(
    b0=dict(file="mit_b0_20220624-7e0fe6dd.pth", detector_width=16, widths=[32, 64, 160, 256]),
    b1=dict(file="mit_b1_20220624-02e5a6a1.pth", detector_width=32, widths=[64, 128, 320, 512]),
    b2=dict(file="mit_b2_20220624-66e8bf70.pth", detector_width=32, widths=[64, 128, 320, 512]),
    b3=dict(file="mit_b3_20220624-13b1141c.pth", detector_width=48, widths=[64, 128, 320, 512]),
    b4=dict(file="mit_b4_20220624-d588d980.pth", detector_width=48, widths=[64, 128, 320, 512]),
    b5=dict(file="mit_b5_20220624-658746d9.pth", detector_width=56, widths=[64, 128, 320, 512]),
)
arch = "{{$EAFORMER_SIZE:b5}}".lower()
assert arch in sizes, f"EAFORMER_SIZE must be one of {', '.join(sizes)}, not {arch}"
model = dict(
    type="EAFormer",
    data_preprocessor=dict(size=(1024, 1024)),
    neck=dict(type="TextEdgeExtractor", detector=dict(base_channels=sizes[arch]["detector_width"])),
    backbone=dict(
        type="EdgeGuidedMiT",
        arch=arch,
        drop_path_rate=0.1,
        init_cfg=dict(type="Pretrained", checkpoint=mit_weights + sizes[arch]["file"]),
    ),
    decode_head=dict(type="EAFormerHead", in_channels=sizes[arch]["widths"], norm_cfg=dict(type="SyncBN")),
    loss_area=dict(loss_weight=1.0),  # the paper's lambda
    train_cfg=dict(precision="auto"),
    test_cfg=dict(mode="slide", crop_size=(1024, 1024), stride=(768, 768), precision="fp32"),
)
