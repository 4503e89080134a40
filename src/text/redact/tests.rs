use proptest::prelude::*;

use super::*;

#[test]
fn secrets_are_hidden() {
    let secret = "Zq7".repeat(12);
    for template in [
        "key sk-ant-api03-#",
        "sk-#",
        "ghp_# in CI",
        "\x1b[1mghp_#",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.#",
        "-----BEGIN RSA PRIVATE KEY-----\n#\n#\nAb==\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\\n#",
        "postgres://app:#@db/main",
        "curl -H 'Authorization: Bearer #'",
        "./deploy --token=# --dry-run",
        "./deploy --api-key #",
        "export AWS_SECRET_ACCESS_KEY=#",
        "{\"apiKey\": \"#\"}",
        "{\\\"password\\\":\\\"#\\\"}",
        "password: #",
        "the secret password=#",
        "\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=#",
        "------BEGIN PRIVATE KEY-----\n-#\n-#\n-Zq7=\n------END PRIVATE KEY-----",
        "k.pem:1:-----BEGIN EC PRIVATE KEY-----\nk.pem:2:#\nk.pem:3:#",
        "postgres://app:#/#@db/main",
        "curl -u admin:# https://example.com",
        "./deploy --token=Zq7[x]#",
        "DB_PASSWORD=Xk9(#",
        "const apiKey: string = \"#\"",
        "'password' => '#'",
        "password = \"a\\\"#\"",
        "SECRET_KEY_BASE=#",
        "DefaultEndpointsProtocol=https;AccountKey=#==;",
        "GET /v1?access_token=#&page=2",
        "DB_PASSWORD=ab&#;#",
        "DJANGO_SECRET_KEY=dev-a(b)&#",
        "DB_PASSWORD='$#'",
        "\"password\": \"%#\"",
        "password: \"correct horse #\"",
        "password: correct horse #",
        "password: |\n  #",
        "os.environ[\"API_KEY\"] = \"#\"",
        "define('DB_PASSWORD', '#');",
        "Authorization: #",
        "Server=db;Uid=sa;Pwd=#;",
        "STRIPE_KEY=#",
        "SECRET_KEY_PROD=#",
        "- name: DB_PASSWORD\n  value: #",
        "<add key=\"Password\" value=\"#\"/>",
        "<password>#</password>",
        "mysql -uroot -p#",
        "docker login -u me -p #",
        "Cookie: theme=dark; sessionid=#",
        "\"auth\": \"#==\"",
        "client-key-data: #",
        "https://#@git.example/a/b",
        "user:#@tcp(db:3306)/x",
        "CREATE USER a WITH PASSWORD '#';",
        "password: |\n  #\n  #\nuser: me",
        "password: 'it''s #'",
        "password = \"\"\"#\"\"\"",
        "**Password:** #",
        "Your API key: #",
        "const secret = process.env.JWT_SECRET || \"#\";",
        "ENV NPM_TOKEN #",
        "aws configure set aws_secret_access_key #",
        "sqlcmd -S db -U sa -P #",
        "jdbc:oracle:thin:app/#@db:1521/x",
    ] {
        let redacted = redact(&template.replace('#', &secret)).into_owned();
        assert!(!redacted.contains("Zq7") && redacted.contains(REDACTED), "{redacted}");
    }
    for text in
        ["  POSTGRES_PASSWORD: letmein\n", "login \npassword: letmein", "db.password=letmein", "x --password letmein"]
    {
        assert_eq!(redact(text), text.replace("letmein", REDACTED));
    }
    for value in ["MySecretPassword", "correct.horse", "p4ss;w(rd", "correct horse battery"] {
        assert_eq!(redact(&format!("POSTGRES_PASSWORD: {value} # old\n")), "POSTGRES_PASSWORD: [REDACTED] # old\n");
    }
    assert_eq!(redact("DB_PASSWORD=letmein ./run"), "DB_PASSWORD=[REDACTED] ./run");
    assert_eq!(redact("password = \"correct horse\""), "password = \"[REDACTED]\"");
}

/// What stands between « and » is hidden, and nothing else.
#[test]
fn a_value_is_hidden_to_its_end_and_no_further() {
    for marked in [
        "SMTP_PASSWORD=«abcd efgh ijkl mnop»\nSMTP_HOST=mail",
        "export WALLET_SECRET=«my apple cherry» # cold",
        ".env:3:SMTP_PASSWORD=«abcd efgh»\r\n",
        "     3\tSMTP_PASSWORD=«abcd efgh»",
        "a.yml:3:  password: «horse1 battery staple»",
        "  - DB_PASSWORD=«abcd efgh»\n  - DB_USER=me",
        "docker run -e \"DB_PASSWORD=«abcd efgh»\" app",
        r#""A=1\nDB_PASSWORD=«abcd efgh»\nB=2""#,
        "\u{feff}SMTP_PASSWORD=«abcd\tand/or efgh»",
        "2026-01-05T09:00:01Z SMTP_PASSWORD=«ab1cd) efgh»",
        "SMTP_PASSWORD = «abcd efgh ijkl»",
        "ENV DB_PASSWORD «abcd12 efgh»",
        "DB_PASSWORD=\"«!ab1x\nefgh»\"",
        "$env:DB_PASSWORD = \"«ab1`\"cd»\"",
        "Cookie: «a=Zq7Zq7Zq7Zq7; b=\"x y\"; c=1»",
        "DB_PASSWORD=\"«$ab1\nefgh»\"",
        "password = \"«ab1cd\" \"Zq7Zq7Zq7Zq7Zq7Zq7»\"",
        "PGPASSWORD=«letmein» psql shop",
        "DB_PASSWORD=«letmein» DB_USER=me tool",
        "DB_PASSWORD=«letmein» tool --fast",
        "DB_PASSWORD=«letmein» && tool",
        "DB_PASSWORD=«letmein» \\\n  tool",
        "API_TOKEN=«Zq7Zq7Zq7Zq7Zq7Zq7» tool sync",
        "connecting with DB_PASSWORD=«letmein» to the shop",
        "Server=db;Password=«{ab1;c}}d e}»;Port=1",
        "Server=db; Password=«open sesame»; Port=1",
        "Server=db;Password=\"«ab\"\"cd;e»\";Port=1",
        r"DB_PASSWORD='«a'\''bc d»' tool",
        r#"DB_PASSWORD="«abc1"'$x y'z» tool"#,
        r"run DB_PASSWORD=«abc1\ def» tool",
        "run DB_PASSWORD=«abc1'd e'f» tool",
        "run DB_PASSWORD=«abc1\\\ndef» tool",
        r"run DB_PASSWORD=«abc1\ndef\x22» tool",
        r"DB_PASSWORD=$'«abc1\'d e»' tool",
        r"password = '«ab\'cd ef1»' # x",
        r#"{\"password\":\"«ab\\\"cd»\",\"user\":\"me\"}"#,
        "password = \"«abc1\" +\n  \"def»\";",
        "PRIVATE_KEY=\"«MIIEvQIBADANBgkqhkiG9w0B\nsecond\nthird==»\"\nPORT=1",
        "PRIVATE_KEY=«MIIEvQIBADANBgkqhkiG9w0B\nZq7Zq7Zq7Zq7Zq7Zq7\nAb==»\nPORT=1",
        "password = \'\'\'«\nline1 \"x\"\nline2\n»\'\'\'\nuser = 1",
        "DB_PASSWORD=«\"cut short1 here»",
        "db:\n  password: «horse1\n    battery staple»\n  user: me",
        "password: |\n  «horse1\n\n  battery»\nuser: me",
        "db.password=«horse1\\\nbattery»\ndb.user=me",
        "db: {password: «horse1 battery», user: me}",
        "<password>\n  «horse1\n  battery»\n</password>",
        "API_KEYS=«Zq7Zq7Zq7Zq7Zq7Zq7, Xw8Xw8Xw8Xw8Xw8Xw8»\n",
        "api_key = \"«Zq7Zq7Zq7Zq7Zq7Zq7\", \"Xw8Xw8Xw8Xw8Xw8Xw8»\"",
        "{\"passwords\": [«\"hunter2\", \"letmein\"»], \"user\": \"me\"}",
        "SECRET_KEY = (\n  «\"Zq7Zq7Zq7Zq7\"\n  \"rest\"»\n)",
        "tokens:\n  - «Zq7Zq7Zq7Zq7Zq7Zq7\n  - short»\nport: 1",
        "Authorization: AWS4-HMAC-SHA256 «Credential=me/2026/s3, SignedHeaders=host;date, Signature=Zq7»\nHost: a",
        "-H 'Authorization: Digest «username=\"me\", response=\"ab 12\"»' x",
        "Authorization: Bearer «abcd1234%2Fef!gh»\n",
        "curl -u 'me:«open sesame»' x",
        r"mysql -p«'ab'\''c d'» shop",
        "CREATE USER a WITH PASSWORD '«it''s mine»';",
    ] {
        let (before, rest) = marked.split_once('«').unwrap();
        let (_, after) = rest.split_once('»').unwrap();
        assert_eq!(redact(&marked.replace(['«', '»'], "")), format!("{before}{REDACTED}{after}"));
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "id 0db2eb3b-5ed8-4b70-88c6-a3f7104eb251",
        "const token = await getToken(user1);",
        "interface Login { password: string; token: Token }",
        "connect(password=password, token=self.token)",
        "secret: Uint8Array; apiKey: Base64String; let secret: Ed25519Key = load();",
        "class Login:\n    password: str\n    secret: SecretStr\n    token: bytes",
        "PAD_TOKEN = \"[PAD]\"; first_pass = \"lint\"; render_pass=encoder; self.password=pwd",
        "SECRET=os.getenv(\"SECRET\") TOKEN=get_token()",
        "tokens.map(token => token.kind1)",
        "\x1b[31merror\x1b[0m: no token",
        "git push -u origin main:release",
        "apiKey: process.env.API_KEY,",
        "if (token === 'eof' || password == other2) {}",
        "maxTokens: 4096, token: \"toolTitle\"",
        "export TOKEN=$GITHUB_TOKEN",
        "SyntaxError: Unexpected token: identifier",
        "pass --token to log in",
        "pub const SCTP_AUTH_KEY: c_int = 23;",
        "{ forgotPassword: \"/forgot-password\", PASSWORD: \"password\", password: \"Password\" }",
        "const ACCESS_TOKEN = \"access_token\";",
        "    password: The password of the user.\n    password: user.password\n",
        "PWD=/home/me cache_key: 3f786850e387550fdab836ed7e6dc881de23001b",
        "const TOKEN = /^[A-Za-z0-9._]+$/; ENV_SECRET = \"AWS_SECRET_ACCESS_KEY\"; x as Partial<WorkSecret>).id",
        "const shown = isOpen ? form.password : \"hidden\";",
        "image: vault-secret:1.12.3-alpine\npassword: *db_password\nthe --password options",
        "password = getPassword(db2)\nPASSWORD=$DB_PASS_V2\npassword: ${{ secrets.DB_PW }}",
        "var CHARS_PER_TOKEN=3.5,IMAGE_CHARS=4800;function f(){}",
        "mysql -p db; docker run -p 80:80",
        "name = input(\"Password: \")\nprint(\"hello\")",
        "'password' => ['required', 'min:8'], secrets: [db_password]\nsecrets:\n  - db_password2\nmax_tokens=4096",
        "task-0123456789abcdef0123456789",
        "https://example.com:8080/a@b",
        "pem.startsWith(\"-----BEGIN PRIVATE KEY-----\")",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn no_cut_shows_part_of_a_secret() {
    let text = "a \x1b[1mDB_PASSWORD\x1b[0m=Zq7Zq7Zq7 z";
    for cut in 0..=text.len() {
        let head = redact_part(text, 0..cut);
        let tail = redact_part(text, cut..text.len());
        assert!(!format!("{head}{tail}").contains(['Z', 'q', '7']), "{head}|{tail}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn a_generated_password_is_hidden_whole(password in "([a-z][A-Z][0-9][!$%&()*+<=>?@^_{|}~\\[\\]]{1,2}){3,5}[a-z]") {
        for line in ["DB_PASSWORD=#", "  password: #", "password = \"#\""] {
            prop_assert_eq!(redact(&line.replace('#', &password)).into_owned(), line.replace('#', REDACTED));
        }
    }

    #[test]
    fn any_text_is_safe_and_a_key_in_it_is_hidden(around in "(token|--secret|PASSWORD=|[=:;,{(\\[\"' é한\\\\-]|://|@|a1|\n){0,24}") {
        let text = format!("{around} ghp_{} {around}", "Zq7".repeat(12));
        prop_assert!(!redact(&text).contains("Zq7"));
    }
}
