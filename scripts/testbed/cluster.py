"""A Kubernetes control plane with no nodes: no Pod runs, and all else is real."""

from __future__ import annotations

import base64
import json
import re
import secrets
import ssl
from pathlib import Path

from .cli import note
from .loopback import HOST, answers, free_port
from .processes import Child
from .sandbox import Sandbox

_CONTROLLERS = "clusterrole-aggregation,garbagecollector,namespace,serviceaccount"
_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----\n", re.DOTALL)


class Cluster:
    """Runs the programs in the folder `programs`, and writes `sandbox.kubeconfig`."""

    def __init__(self, sandbox: Sandbox, programs: Path) -> None:
        self._sandbox = sandbox
        self._programs = programs
        self._port = free_port()
        self._url = f"https://{HOST}:{self._port}"
        self._etcd_url = f"http://{HOST}:{free_port()}"
        self._certificates = sandbox.state / "certificates"
        self._token = secrets.token_hex(16)
        self._api_server: Child | None = None

    def start(self) -> None:
        """Returns when the cluster is ready."""
        self._start_etcd()
        self._start_api_server()
        self._write_kubeconfig()
        self._start_controllers()

    def restart_api_server(self) -> None:
        """Kills it, which breaks every watch, and starts it with the same address and data."""
        if self._api_server:
            self._api_server.stop()
        self._start_api_server()

    def _start_etcd(self) -> None:
        peer_url = f"http://{HOST}:{free_port()}"
        self._sandbox.start(
            [
                self._programs / "etcd",
                f"--data-dir={self._sandbox.state / 'etcd'}",
                f"--listen-client-urls={self._etcd_url}",
                f"--advertise-client-urls={self._etcd_url}",
                f"--listen-peer-urls={peer_url}",
                f"--initial-advertise-peer-urls={peer_url}",
                f"--initial-cluster=default={peer_url}",
                "--unsafe-no-fsync",
            ]
        )
        self._sandbox.wait_for("etcd", lambda: answers(f"{self._etcd_url}/health"))

    def _start_api_server(self) -> None:
        tokens = self._sandbox.state / "tokens.csv"
        tokens.write_text(f"{self._token},admin,admin,system:masters\n")
        # The server makes its TLS key before it reads the key for service-account tokens, so one
        # serves as both, and nothing here needs openssl.
        key = self._certificates / "apiserver.key"
        self._api_server = self._sandbox.start(
            [
                self._programs / "kube-apiserver",
                f"--etcd-servers={self._etcd_url}",
                f"--bind-address={HOST}",
                f"--advertise-address={HOST}",
                f"--secure-port={self._port}",
                f"--cert-dir={self._certificates}",
                f"--token-auth-file={tokens}",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://kubernetes.default.svc",
                f"--service-account-key-file={key}",
                f"--service-account-signing-key-file={key}",
                "--service-cluster-ip-range=10.96.0.0/16",
                # The default reconciler refuses a loopback address.
                "--endpoint-reconciler-type=none",
            ]
        )
        self._wait_for("kube-apiserver", "/readyz")

    def _start_controllers(self) -> None:
        program = self._programs / "kube-controller-manager"
        if not program.is_file():
            note(f"warning: no {program}, so no namespace deletion or garbage collection")
            return
        self._sandbox.start(
            [
                program,
                f"--kubeconfig={self._sandbox.kubeconfig}",
                f"--controllers={_CONTROLLERS}",
                "--leader-elect=false",
                "--secure-port=0",
            ]
        )
        self._wait_for(program.name, "/api/v1/namespaces/default/serviceaccounts/default")

    def _wait_for(self, what: str, path: str) -> None:
        authority = self._sandbox.wait_for("kube-apiserver's certificate", self._authority)
        tls = ssl.create_default_context(cadata=authority)
        # On since Python 3.13; it wants extensions that a generated certificate may lack.
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._sandbox.wait_for(what, lambda: answers(self._url + path, token=self._token, tls=tls))

    def _authority(self) -> str:
        """The CA's certificate, which the server writes after its own; empty until it has."""
        chain = self._certificates / "apiserver.crt"
        found = _CERTIFICATE.findall(chain.read_text()) if chain.exists() else []
        return "".join(found[1:])

    def _write_kubeconfig(self) -> None:
        cluster = {
            "server": self._url,
            "certificate-authority-data": base64.b64encode(self._authority().encode()).decode(),
        }
        context = {"cluster": "testbed", "user": "admin", "namespace": "default"}
        kubeconfig = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "testbed", "context": context}],
            "current-context": "testbed",
        }
        self._sandbox.kubeconfig.touch(mode=0o600)
        self._sandbox.kubeconfig.write_text(json.dumps(kubeconfig, indent=2) + "\n")
