# The paper's recipe: B5, a batch of 4 on each of eight GPUs.
_base_ = [
    "_base_/models/eaformer.py",
    "_base_/datasets/textseg.py",
    "_base_/schedules/paper.py",
    "_base_/runtime.py",
]
default_hooks = dict(
    checkpoint=dict(type="SafeCheckpointHook", interval=4000, max_keep_ckpts=3, save_best="fgIoU")
)
