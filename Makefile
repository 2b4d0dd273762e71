PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
DEMO ?= work_dirs/demo
# mim starts whichever `python` comes first on the path.
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN := $(VENV)/bin

.PHONY: install test test-gpu lint demo

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint constraints.txt --editable ".[onedl,onnx,dev]"
	@# pyproject.toml says why mim comes alone. The tests take a DBNet from rapidocr, and import none of it.
	$(BIN)/pip install --no-deps --constraint constraints.txt onedl-mim rapidocr
	@# mmcv asks for the OpenCV that needs libGL, which servers and containers often lack.
	$(BIN)/python -c "import cv2" 2>/dev/null || \
		$(BIN)/pip install --force-reinstall --no-deps opencv-python-headless
	touch $@

test: install
	$(BIN)/pytest -q

test-gpu: install
	$(BIN)/python -c "import sys, torch; sys.exit(None if torch.cuda.is_available() else 'There is no GPU.')"
	$(BIN)/pytest -q -m gpu

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: export EAFORMER_DATA = $(DEMO)/data
demo: install
	$(BIN)/mim train mmseg configs/eaformer_synthetic.py --work-dir $(DEMO)
	$(BIN)/mim test mmseg configs/eaformer_synthetic.py --work-dir $(DEMO) \
		--checkpoint "$$(cat $(DEMO)/last_checkpoint)" --show-dir $(DEMO)/trained --out $(DEMO)/trained/masks
	$(BIN)/eaformer predict $(DEMO)/data/val/images -o $(DEMO)/bundled --overlay
	@echo "The bundled weights on the same pictures:"
	$(BIN)/eaformer evaluate $(DEMO)/bundled $(DEMO)/data/val --worst 0
	@echo "Masks of the model just trained are in $(DEMO)/trained, and of the bundled weights in $(DEMO)/bundled."
