_base_ = "testing.py"
data = dict(type="TextSegDataset", data_root="{{$EAFORMER_DATA:data/textseg}}")
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="RandomScaledCrop", crop_size=(1024, 1024), scale_range=(0.5, 2.0)),
    dict(type="PhotoMetricDistortion"),
    dict(type="PackTextInputs"),
]
train_dataloader = dict(
    batch_size=4,
    num_workers=4,
    sampler=dict(type="MixingSampler"),
    dataset=dict(**data, split="train", pipeline=train_pipeline),
)
val_dataloader = dict(num_workers=2, dataset=dict(**data, split="val"))
test_dataloader = dict(num_workers=2, dataset=dict(**data, split="test"))

# `--tta` follows TexRNet: eight sizes from 385 to 1281 pixels, no flips, and the mean probability.
tta_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="ResizeToArea", side=side) for side in (385, 513, 641, 769, 897, 1025, 1153, 1281)],
            [dict(type="LoadAnnotations")],
            [dict(type="PackTextInputs", area=False)],
        ],
    ),
]
