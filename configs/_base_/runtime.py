custom_imports = dict(imports="mmseg_eaformer")
default_scope = "mmseg"
env_cfg = dict(dist_cfg=dict(backend="nccl"))
randomness = dict(seed=0, diff_rank_seed=True)  # a fixed seed lets a resumed run go on with its data
log_processor = dict(by_epoch=False)
visualizer = dict(type="TextVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")])
default_hooks = dict(
    logger=dict(type="LoggerHook", interval=50, log_metric_by_epoch=False),
    visualization=dict(type="SegVisualizationHook", interval=1),
    matching_weights=dict(type="MatchingWeightsHook"),
)
