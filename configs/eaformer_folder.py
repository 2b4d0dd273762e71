# The small model on your own pictures: EAFORMER_DATA/{train,val}/{images,masks}.
_base_ = [
    "_base_/models/eaformer_small.py",
    "_base_/datasets/folder.py",
    "_base_/schedules/small.py",
    "_base_/runtime.py",
]
default_hooks = dict(checkpoint=dict(type="SafeCheckpointHook", interval=500, max_keep_ckpts=3))
