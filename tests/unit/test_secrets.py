"""Which lines an answer must not add unasked. Every secret here is made up."""

import pytest

from surefind.access.secrets import is_credentials_file, secret_lines

BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7made0up0Key0"


@pytest.mark.parametrize(
    "path",
    [
        *(".env", "app/.env.local", "deploy/prod.env", ".envrc", r"C:\me\_netrc", ".netrc"),
        *(".ssh/id_ed25519", "tls/server.key", "tls/KEY.PEM", ".aws/credentials", ".npmrc"),
        *("config/secrets.yml", ".kube/config", "client_secret_1.json"),
    ],
)
def test_a_file_of_credentials(path):
    assert is_credentials_file(path)
    assert secret_lines(path, "A=1\nB=2") == {0, 1}


@pytest.mark.parametrize(
    "path",
    [".env.example", "id_rsa.pub", "src/env.py", "process.env.js", "secrets.py", ".env/lib/a.py"],
)
def test_another_file(path):
    assert not is_credentials_file(path)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'DB_PASSWORD = "hunter2"'),
        ("a.py", "password: str = 'correct horse battery'"),
        ("a.py", 'connect(host=HOST, passwd="swordfish")'),
        ("a.py", 'SECRET_KEY = b"not so random"'),
        ("a.py", 'key = "9f8e7d6c5b4a"'),
        ("a.py", 'config["api_key"] = "opensesame"'),
        ("a.py", 'PASSWORD = os.environ.get("DB_PASSWORD", "swordfish")'),
        ("a.py", 'if password == "swordfish":'),
        ("a.py", "PIN_PASSWORD = 483921"),
        ("a.py", 'URL = "postgres://app:swordfish@db/app"'),
        ("a.py", 'headers = {"Authorization": "Bearer abc123def456ghi789"}'),
        ("a.py", 'x = "ghp_madeUpMadeUpMadeUp0000"'),
        ("a.go", 'apiToken := "opensesame"'),
        ("a.go", 'var jwtSecret = []byte("opensesame")'),
        ("a.go", 'const password string = "swordfish"'),
        ("a.rs", 'const API_KEY: &\'static str = "opensesame";'),
        ("a.rs", 'const API_KEY: &str = r#"opensesame"#;'),
        ("a.rs", 'let password = String::from("swordfish");'),
        ("a.rs", 'password: Some("swordfish".into()),'),
        ("a.rs", 'const SECRET: &[u8; 9] = b"swordfish";'),
        ("a.cs", 'public string Password { get; set; } = "swordfish";'),
        ("a.cs", 'var token = $"opensesame";'),
        ("a.py", 'password = os.getenv("PW") or "swordfish"'),
        ("a.py", 'api_key: str = Field(default="opensesame")'),
        ("a.py", 'secret = unwrap(store, "9f8e7d6c5b4a")'),
        ("a.php", "'password' => env('DB_PW', 'swordfish'),"),
        ("a.js", "const secret = new TextEncoder().encode('opensesame');"),
        ("a.ts", "const password = process.env.PW ?? 'swordfish';"),
        ("a.ps1", '$Password = ConvertTo-SecureString "swordfish" -AsPlainText'),
        ("a.go", 'open("host=db user=app password=swordfish dbname=app")'),
        ("a.xml", "<password><![CDATA[swordfish]]></password>"),
        ("Dockerfile", "ENV DB_PASSWORD swordfish"),
        ("a.c", '#define WIFI_PASSWORD "swordfish"'),
        ("a.c", 'static char password[] = "swordfish";'),
        ("a.js", "const secret = process.env.SECRET || `opensesame`;"),
        ("a.java", 'source.setPassword("swordfish");'),
        ("a.php", "define('DB_PASSWORD', 'swordfish');"),
        ("a.php", "'password' => 'swordfish',"),
        ("a.cs", 'Open("Server=db;Password=swordfish;");'),
        ("a.json", '  "clientSecret": "opensesame",'),
        ("a.toml", 'token = "opensesame"'),
        ("application.yml", "    password: swordfish # for now"),
        ("compose.yaml", "      - POSTGRES_PASSWORD=swordfish\r"),
        ("a.yml", "password: ${DB_PASSWORD:-swordfish}"),
        ("a.properties", "spring.datasource.password=swordfish"),
        ("Dockerfile", "ENV DB_PASS=swordfish"),
        ("a.xml", "<password>swordfish</password>"),
        ("web.config", '<add key="SmtpPassword" value="swordfish"/>'),
        ("a.json", f'"k": "-----BEGIN PRIVATE KEY-----\\n{BODY}"'),
    ],
)
def test_a_secret(path, line):
    assert secret_lines(path, f"first\n{line}\n(last)") == {1}


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "token = next(tokens)"),
        ("a.py", 'sorted(rows, key="id")'),
        ("a.py", 'cache_key = "user_profile"'),
        ("a.py", 'password = os.environ["DB_PASSWORD"]'),
        ("a.py", 'password = os.environ.get("DB_PASSWORD", "")'),
        ("a.py", "def login(password: str, token: str | None = None):"),
        ("a.py", 'password = ""'),
        ("a.py", 'token = headers.get("Authorization") or ""'),
        ("a.py", "connect(user=name, password=given)"),
        ("a.java", 'String password = config.getString("pw");'),
        ("Dockerfile", "ENV DB_PASSWORD $GIVEN"),
        ("a.py", 'if token == "else":'),
        ("a.py", 'fields = ["password", "email"]'),
        ("a.py", 'TOKEN_URL = "https://example.com/oauth2/token"'),
        ("a.py", 'url = f"postgres://{user}:{password}@db"'),
        ("a.py", 'password = f"{prefix}"'),
        ("a.js", "const user = { password: input.password, token };"),
        ("a.json", '"password": "Enter your password",'),
        ("a.yml", "password: ${DB_PASSWORD}"),
        ("a.yml", "token: ${{ secrets.TOKEN }}"),
        ("a.yml", "key: name"),
        ("a.sh", 'API_KEY="${API_KEY:-}"'),
        ("a.py", 'value = url.split("token=")[1].split("&")[0]'),
        ("a.js", 'fetch(url, { credentials: "same-origin" });'),
        ("locales/de.ts", "password: 'Passwort',"),
        (".env.example", "DB_PASSWORD="),
        ("a.py", '"' + "0123456789abcdef" * 4 + '"'),
    ],
)
def test_ordinary_code(path, line):
    assert secret_lines(path, f"first\n{line}\nlast = 1") == set()


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.py", 'API_TOKEN = (\n    "opensesame"\n)', {1}),
        ("a.py", 'API_TOKEN = (\n\n    "opensesame"\n)', {2}),
        ("a.py", 'PASSWORD = (\n    "correct horse "\n    "battery staple"\n)\nx = 1', {1, 2}),
        ("a.py", 'SECRET = ("open"\n    "sesame")\nx = 1', {0, 1}),
        ("a.xml", "<password>\n  swordfish\n</password>\n<host/>", {0, 1}),
        ("a.mdx", "Password: <password>\nFrom: me\n</Tab>", set()),
        ("a.py", 'API_TOKEN = """\nopensesame\n"""\nx = 1', {1}),
        ("a.py", 'class AccessToken:\n    """Lets one in."""', set()),
        ("a.yml", "password: |\n  open\n  sesame\nhost: db", {1, 2}),
        ("a.yml", "- name: DB_PASSWORD\n  value: swordfish\n- name: HOST\n  value: db", {1}),
        ("a.yml", "password:\n  minimum: 8", set()),
        ("a.yml", "secret:\n  - name: db\n  # why\nhost: db", set()),
        ("a.yml", "password: |\n\n  open: a\n\n  sesame\n\nhost: db", {1, 2, 3, 4}),
        ("a.yml", "password: |+\n  open\nhost: db", {1}),
        ("a.yml", "- password: >2-\n      open\n    sesame\n  host: db", {1, 2}),
        ("a.yml", "password: &shared !!binary | # why\n  open\nhost: db", {1}),
        ("a.yml", "password:\n  opensesame\nhost: db", {1}),
        ("a.yml", "password: open\n  sesame\nhost: db", {0, 1}),
        ("a.yml", 'password: "open\n  sesame"\nhost: db', {0, 1}),
        ("a.properties", "db.password = open\\\n  sesame\nhost = db", {0, 1}),
        ("Dockerfile", "ENV DB_PASS=open \\\n  HOST=db", {0}),
        ("a.py", 'API_TOKEN = """\n\nopensesame\n"""\nx = 1', {2}),
        ("a.py", 'class AccessToken:\n    """\n\n    Lets one in.\n    """', set()),
        ("a.js", "const token = `\nopen\nsesame`;\nlet x = 1;", {1, 2}),
        ("a.go", "const apiKey = `open\nsesame`\nvar x = 1", {0, 1}),
        ("a.rs", 'const API_KEY: &str = "open\\\n  sesame";\nlet x = 1;', {0, 1}),
        ("a.sh", "TOKEN='open\nsesame'\nx=1", {0, 1}),
        ("a.sh", "TOKEN=$(cat <<'END'\nopen\nEND\n)\nx=1", {1}),
        ("a.tf", "password = <<-EOT\n  open\n  sesame\n  EOT\nx = 1", {1, 2}),
        ("a.rb", "TOKEN = <<~END\n  open\nEND\nx = 1", {1}),
        ("a.php", "$secret = <<<END\nopen\nEND;\n$x = 1;", {1}),
        ("a.c", "token = 1<<bits;\nx = 1;", set()),
        ("a.js", 'url = "/a?token="\n  + next;\nname = "a";', set()),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_a_value_on_later_lines(path, text, lines, ending):
    assert secret_lines(path, text.replace("\n", ending)) == lines


def test_a_private_key_wherever_the_lines_start_and_end():
    lines = ['K = """-----BEGIN PRIVATE KEY-----', BODY, BODY, "c2hvcnQ="]
    lines += ['-----END PRIVATE KEY-----"""', "x = 1"]
    for start in range(4):
        for stop in range(start + 1 + (start == 3), 7):
            withheld = {start + at for at in secret_lines("a.py", "\n".join(lines[start:stop]))}
            assert withheld == {1, 2, 3} & set(range(start, stop))


@pytest.mark.parametrize("piece", ["key", 'token="', "://a:", "password: ", "A", " ", "a\n"])
@pytest.mark.parametrize("path", ["a.py", "a.yml"])
def test_a_long_run_of_near_misses_ends(path, piece):
    assert secret_lines(path, f'password = "swordfish"\n{piece * (200_000 // len(piece))}') >= {0}
