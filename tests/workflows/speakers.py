"""A private PulseAudio, which takes sound in real time and plays it nowhere."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def pulse_server(alsa_configuration: Path):
    """Writes the configuration that makes it ALSA's default device."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        socket = Path(folder, "socket")
        modules = (f"native-protocol-unix socket={socket} auth-anonymous=1", "null-sink norewinds=1")
        options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load=module-{m}" for m in modules)]
        environment = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PATH": "/usr/bin:/bin"}
        server = subprocess.Popen(["pulseaudio", *options], env=environment, stderr=subprocess.DEVNULL)
        alsa_configuration.write_text(f'pcm.!default {{ type pulse server "unix:{socket}" }}')
        while server.poll() is None and not socket.exists():
            time.sleep(0.02)
        try:
            yield server
        finally:
            server.kill()
            server.wait()
