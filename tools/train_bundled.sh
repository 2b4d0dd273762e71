#!/bin/bash
# Train the bundled weights further. Run it again to go on after an interruption.
#
#     tools/train_bundled.sh DATA WORK [KEY=VALUE ...]
#
# docs/model-card.md says what DATA holds. The settings change configs/eaformer_bundled.py. The result is
# WORK/eaformer_small.safetensors. MINE_OPTIONS, STROKE_OPTIONS and JUDGE_OPTIONS go to the three tools.
# For another round from newer bundled weights, first remove DATA/mined and DATA/strokes.
set -euo pipefail
export EAFORMER_DATA=${1:?Name the folder of the data}
data=$1 work=${2:?Name a folder for the run} tools=$(dirname "$0")
shift 2
config=$tools/../configs/eaformer_bundled.py

# shellcheck disable=SC2086
[ -d "$data/mined" ] || python "$tools/mine.py" "$data" -o "$data/mined" ${MINE_OPTIONS:-}
for name in signs hindi icdar15 streets objects mined; do
    python "$tools/pseudo_label.py" "$data/$name/train" -o "$data/strokes/$name"
done
# shellcheck disable=SC2086
python "$tools/train_strokes.py" "$config" "$work" ${STROKE_OPTIONS:-} ${1:+--cfg-options} "$@"
eaformer export --weights "$work/strokes.safetensors" -o "$work/calibrated.safetensors" \
    --overwrite --calibration "$data"/{signs,hindi,streets,pages,drawn}/train/images
# shellcheck disable=SC2086
python "$tools/train_judge.py" "$data" --weights "$work/calibrated.safetensors" \
    -o "$work/eaformer_small.safetensors" ${JUDGE_OPTIONS:-}
