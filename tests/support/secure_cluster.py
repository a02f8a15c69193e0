"""A server with TLS and passwords, and the users that the docs describe."""

from contextlib import contextmanager
from types import SimpleNamespace

import bcrypt
import elasticsearch
import trustme
from elastic_server import new_node

PASSWORD = "p@ss/w0rd#hunter2"
ROLES = """
reader:
  indices: [{names: ["team*"], privileges: [read]}]
writer:
  indices: [{names: ["team*"], privileges: [read, write, manage]}]
"""


@contextmanager
def secure_node():
    with new_node() as node:
        config, authority = node.home / "config", trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(config / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(config / "node.pem")
        certificate.private_key_pem.write_to_path(config / "node.key")
        (config / "roles.yml").write_text(ROLES)
        hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4, b"2a")).decode()
        (config / "users").write_text("".join(f"{user}:{hashed}\n" for user in ("admin", "reader", "writer")))
        (config / "users_roles").write_text("superuser:admin\nreader:reader\nwriter:writer\n")
        tls = {"enabled": "true", "certificate": "node.pem", "key": "node.key"}
        settings = {f"xpack.security.http.ssl.{name}": value for name, value in tls.items()}
        node.start({"discovery.type": "single-node", "xpack.security.enabled": "true", **settings})
        url, ca_file = f"https://127.0.0.1:{node.port}", str(config / "ca.pem")
        node.wait(elasticsearch.Elasticsearch(url, ca_certs=ca_file, basic_auth=("admin", PASSWORD), max_retries=0))
        yield SimpleNamespace(url=url, ca_file=ca_file)
