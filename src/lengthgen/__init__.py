"""Will a transformer trained on short inputs get long inputs right?

The public names are listed in `__init__.pyi`. Each is loaded on first use, so that importing the
package is quick and does not load torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
