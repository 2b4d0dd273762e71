# The shape of the bundled weights' text area detector.
bundled_detector = dict(
    body=dict(
        type="PyramidEncoder",
        encoder=dict(
            type="ResNet",
            depth=18,
            num_stages=3,
            strides=(1, 2, 2),
            dilations=(1, 1, 1),
            out_indices=(0, 1, 2),
            frozen_stages=0,  # the stem's gradient costs a tenth of a step
            norm_eval=True,  # a few unlike crops give poor batch statistics
        ),
    ),
    in_channels=[64],
    shrink=1,
)
