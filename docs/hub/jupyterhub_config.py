"""JupyterHub for a class on one machine. See classroom.md."""

import sys

c = get_config()  # noqa: F821

GROUP = "students"
MEMORY_GIB = 3

c.JupyterHub.bind_url = "https://:443"
c.JupyterHub.ssl_cert = "/etc/davsim-hub/certificate.pem"
c.JupyterHub.ssl_key = "/etc/davsim-hub/key.pem"

# Unix accounts and their passwords. There is no administrator: all servers share one origin, so a student's page could
# act with the rights of one who opened it.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {GROUP}

c.Spawner.cmd = ["/etc/davsim-hub/start_student"]
c.Spawner.default_url = "/lab/tree/course/tutorial.ipynb"
c.Spawner.http_timeout = 180
c.Spawner.start_timeout = 180
c.Spawner.args = [
    # Any user of the machine can listen to a kernel's TCP ports, and none to its files.
    "--KernelManager.transport=ipc",
    # Each open notebook has a kernel, which holds memory.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
    "--ServerApp.shutdown_no_activity_timeout=1800",
    # Nothing is fetched from the internet.
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]

c.JupyterHub.services = [
    {"name": "memory-guard", "command": [sys.executable, "/etc/davsim-hub/memory_guard.py", GROUP, str(MEMORY_GIB)]}
]
