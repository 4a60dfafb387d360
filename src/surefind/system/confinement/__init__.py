"""What the system shows of a process's right to read files. docs/service.md has the rules.

- `credentials(pid)` is equal for processes that may read the same; OSError means unknown.
- `public_credentials()` is the part of this process's that goes into its service's address.
- `opaque_sandbox()` names a sandbox around this process that credentials cannot tell from another.
- `sandbox()` names any sign that this process has fewer rights, or less time, than its user.
"""

import sys

if sys.platform == "linux":
    from .linux import credentials, opaque_sandbox, public_credentials, sandbox
elif sys.platform == "win32":
    from .windows import credentials, opaque_sandbox, public_credentials, sandbox
else:
    from .macos import credentials, opaque_sandbox, public_credentials, sandbox

__all__ = ["credentials", "opaque_sandbox", "public_credentials", "sandbox"]
