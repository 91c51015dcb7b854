"""A real sshd and a real one-node Slurm, on the loopback address, with keys of their own."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support import execute, require, wait_until


def find(program):
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    require(path, f"{program} is not installed")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def daemon(log, *command, env=None):
    words = [find(command[0]), *map(str, command[1:])]
    with (
        log.open("w") as output,
        subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def sshd(folder):
    """Gives the ssh command that reaches it. Its log is @folder/sshd.log."""
    port, log = free_port(), folder / "sshd.log"
    for key in ("host", "user"):
        execute(find("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "banner").write_text("Authorised use only\n")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nUsePAM no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
        f"KbdInteractiveAuthentication no\nBanner {folder}/banner\n"
    )
    (folder / "ssh_config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nUserKnownHostsFile {folder}/known\nBatchMode yes\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # as its service would
    with daemon(log, "sshd", "-D", "-e", "-f", folder / "sshd_config"):
        wait_until(lambda: "Server listening" in log.read_text())
        yield f"ssh -F {folder}/ssh_config node"


@contextlib.contextmanager
def slurm(folder):
    """Gives the environment in which srun reaches it. Its one node runs one job at a time."""
    host, user = socket.gethostname(), getpass.getuser()
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root")
    if not ipaddress.ip_address(socket.gethostbyname(host)).is_loopback:
        pytest.skip("Slurm listens on the host name's address, which is not a loopback address")

    (folder / "key").touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "slurm.conf").write_text(
        f"ClusterName=test\nSlurmctldHost={host.split('.')[0]}({host})\nSlurmUser={user}\n"
        f"SlurmctldPort={free_port()}\nSlurmdPort={free_port()}\n"
        "CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nSlurmdParameters=config_overrides\n"
        f"AuthInfo=socket={folder}/munge\nStateSaveLocation={folder}\nSlurmdSpoolDir={folder}\n"
        f"SlurmctldPidFile={folder}/ctld.pid\nSlurmdPidFile={folder}/d.pid\nMailProg=/bin/true\n"
        "ProctrackType=proctrack/linuxproc\nMpiDefault=none\nSchedulerParameters=sched_interval=1\n"
        f"NodeName=node NodeAddr={host} CPUs=1\nPartitionName=all Nodes=node Default=YES\n"
    )
    env = {**os.environ, "SLURM_CONF": str(folder / "slurm.conf")}
    files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
    with daemon(folder / "munged.log", "munged", "-Ff", f"--socket={folder}/munge", *files):
        wait_until((folder / "munge").exists)
        with (
            daemon(folder / "slurmctld.log", "slurmctld", "-Di", env=env),
            daemon(folder / "slurmd.log", "slurmd", "-DN", "node", env=env),
        ):
            wait_until(lambda: execute(find("sinfo"), "-ho%t", env=env).stdout == "idle\n")
            yield {"SLURM_CONF": env["SLURM_CONF"]}
