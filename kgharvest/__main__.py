"""`python -m kgharvest`."""

from kgharvest.cli import main

raise SystemExit(main())
