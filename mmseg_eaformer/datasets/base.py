"""What every text data set shares."""

METAINFO = dict(classes=("background", "text"), palette=[[0, 0, 0], [255, 64, 64]])
