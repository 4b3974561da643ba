"""Logins to a mailbox and to a next hop with tokens from a token server."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from dovecot import Dovecot
from mailboxes import comes_to_hold, log_in, mail, mirror, read
from stage import RecorderSession, reply_to

SECRET = "s3cret +&="


class TokenServer(BaseHTTPRequestHandler):
    """A refresh token works once, as with providers that rotate them."""

    def answer(self, status, **fields):
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        grants = self.server.grants
        if (form["client_id"], form["client_secret"]) != ("postern", SECRET):
            return self.answer(401, error="invalid_client")
        if form.get("refresh_token", f"refresh-{len(grants)}") != f"refresh-{len(grants)}":
            return self.answer(400, error="invalid_grant")
        grants.append(form["grant_type"])
        self.server.valid.add(token := f"access-{len(grants)}")
        rotated = {"refresh_token": f"refresh-{len(grants)}"} if "refresh_token" in form else {}
        self.answer(200, access_token=token, token_type="Bearer", expires_in=3600, **rotated)

    def do_GET(self):
        """Dovecot asks whose token it is."""
        if self.path.partition("=")[2] not in self.server.valid:
            return self.answer(401, error="invalid_token")
        self.answer(200, email="support")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def tokens():
    server = ThreadingHTTPServer(("127.0.0.1", 0), TokenServer)
    server.grants, server.valid = [], set()
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def provider(tokens):
    dovecot = Dovecot(
        "auth_mechanisms = plain xoauth2 oauthbearer\n"
        "passdb {\n driver = oauth2\n mechanisms = xoauth2 oauthbearer\n args = $folder/oauth\n}",
        {"oauth": f"tokeninfo_url = {tokens.url}/?token=\nusername_attribute = email\n"},
    )
    dovecot.login("support").append("INBOX", None, None, mail("a"))
    yield dovecot
    dovecot.close()


def demand_tokens(world, tokens, logins):
    class Session(RecorderSession):
        extensions = RecorderSession.extensions + ["AUTH XOAUTH2 OAUTHBEARER"]

        def answer_to(self, line):
            if not line.startswith("AUTH"):
                return "250 ok"
            _, mechanism, response = line.split()
            token = base64.b64decode(response).split(b"auth=Bearer ")[1].rstrip(b"\1").decode()
            logins.append((mechanism, token))
            return "235 ok" if token in tokens.valid else "535 no"

    world.RequestHandlerClass = Session


def configure(stage, provider, tokens, more):
    (stage.folder / "client.secret").write_text(SECRET + "\r\n")
    (stage.folder / "refresh.token").write_text("refresh-0\n")
    oauth = (
        f'oauth: {{token_url: "{tokens.url}/token", client_id: postern, '
        f"client_secret_file: client.secret, {more}}}"
    )
    stage.keep_mail()
    mirror(stage, provider, "support", login=oauth)
    stage.edit_config("# password_file: provider.pass", f"user: support\n    {oauth}")


@pytest.mark.parametrize(
    "more, grant, mechanism",
    [
        ("refresh_token_file: refresh.token", "refresh_token", "XOAUTH2"),
        ("scope: mail, mechanism: oauthbearer", "client_credentials", "OAUTHBEARER"),
    ],
)
def test_both_legs_log_in_with_tokens(stopped, provider, tokens, more, grant, mechanism):
    logins = []
    demand_tokens(stopped.world, tokens, logins)
    configure(stopped, provider, tokens, more)
    agent = log_in(stopped.start())
    comes_to_hold(agent, ["a"])
    assert stopped.send(reply_to(read(agent, 1), "Hello"))[0] == 250
    assert (tokens.grants, logins) == ([grant], [(mechanism, "access-1")])

    # After a restart the token in the file is spent.
    stopped.process.terminate()
    stopped.process.wait()
    provider.login("support").append("INBOX", None, None, mail("b"))
    agent = log_in(stopped.start())
    comes_to_hold(agent, ["a", "b"])

    tokens.valid.clear()
    reply = reply_to(read(agent, 2), "Hello again")
    assert 250 in [stopped.send(reply)[0], stopped.send(reply)[0]]
    assert logins[-1] == (mechanism, "access-3") and len(stopped.world.mail) == 2
    assert not any(word in stopped.log.read_text() for word in ("access-", "refresh-", "s3cret"))


def test_check_names_a_refused_client(stopped, provider, tokens):
    configure(stopped, provider, tokens, "scope: mail")
    (stopped.folder / "client.secret").write_text("wrong")
    result = stopped.command("check", "--connect")
    assert result.returncode == 1 and "invalid_client" in result.stdout
