_base_ = "testing.py"
data = dict(type="TextFolderDataset", data_root="{{$EAFORMER_DATA:data/folder}}")
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="RandomScaledCrop", crop_size=(256, 256), scale_range=(0.6, 1.6), max_turn=10),
    dict(type="RandomShowThrough"),
    dict(type="RandomLook", invert_prob=0),
    dict(type="PackTextInputs"),
]
train_dataloader = dict(
    batch_size=4,
    num_workers=0,  # on a few cores, workers take more from the network than they save
    sampler=dict(type="MixingSampler"),
    dataset=dict(**data, split="train", pipeline=train_pipeline, cache_megabytes=2000),
)
val_dataloader = test_dataloader = dict(dataset=dict(**data, split="val"))
