import sys

from eaformer.cli import main

sys.exit(main())
