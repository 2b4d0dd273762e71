# The labels that EAFormer's authors redrew, in a folder below the data set's. Their format is read from them.
_base_ = "eaformer_cocots.py"
labels = dict(label_dir="{{$EAFORMER_LABELS:reannotated_labels}}")
train_dataloader = val_dataloader = test_dataloader = dict(dataset=labels)
