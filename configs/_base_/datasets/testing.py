# Pictures are scored one at a time, at their own size.
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="PackTextInputs", area=False),
]
val_dataloader = test_dataloader = dict(
    batch_size=1, sampler=dict(type="DefaultSampler", shuffle=False), dataset=dict(pipeline=test_pipeline)
)
val_evaluator = test_evaluator = dict(type="TextSegMetric")
val_cfg = dict(type="Float32ValLoop")
test_cfg = dict(type="Float32TestLoop")

# No flips: mirrored text is not what the model learns.
tta_model = dict(type="SegTTAModel")
tta_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="Resize", scale_factor=scale, keep_ratio=True) for scale in (0.75, 1.0, 1.5)],
            [dict(type="LoadAnnotations")],
            [dict(type="PackTextInputs", area=False)],
        ],
    ),
]
