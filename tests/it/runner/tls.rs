//! Connections to a server with passwords and TLS, each judged by libpq as well.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::Command;

use crate::support::{Outcome, Project, Server, vulcanc, wait_for};

const PASSWORD: &str = "s3cr:et/@pw";
const ENCODED: &str = "s3cr%3Aet%2F%40pw";

/// A role for each way of letting a client in.
const RULES: &str = "\
local all all trust
host all postgres 127.0.0.1/32 trust
hostssl all with_tls 127.0.0.1/32 trust
hostnossl all without_tls 127.0.0.1/32 trust
hostssl all with_certificate 127.0.0.1/32 cert
host all with_password 127.0.0.1/32 scram-sha-256
";

struct Setup {
    server: Server,
    /// Also the clients' home folder, and where the certificates are.
    project: Project,
    admin: postgres::Client,
}

impl Setup {
    fn new() -> Self {
        let (server, project) = (Server::start(), Project::new());
        project.write_model("MODEL (name s.m, kind FULL); SELECT current_user::TEXT AS who, current_setting('work_mem') AS memory");
        let mut admin = server.connect("postgres");
        for role in ["with_tls", "without_tls", "with_certificate", "with_password"] {
            admin
                .batch_execute(&format!("CREATE ROLE {role} LOGIN SUPERUSER PASSWORD '{PASSWORD}'"))
                .unwrap();
        }
        let mut setup = Self { server, project, admin };
        setup.install("pg_hba.conf", RULES);
        setup.reload();
        setup
    }

    fn install(&self, name: &str, text: &str) {
        let data = self.server.folder.join("data");
        fs::write(data.join(name), text).unwrap();
        fs::set_permissions(data.join(name), fs::Permissions::from_mode(0o600)).unwrap();
        chown(data.join(name), Some(data.metadata().unwrap().uid()), None).unwrap();
    }

    fn reload(&mut self) {
        let asked: String = self.admin.query_one("SELECT now()::TEXT", &[]).unwrap().get(0);
        self.admin.batch_execute("SELECT pg_reload_conf()").unwrap();
        let reloaded = format!("SELECT pg_conf_load_time() > '{asked}'");
        wait_for("the reload", || {
            self.admin.query_one(&reloaded, &[]).unwrap().get::<_, bool>(0).then_some(())
        });
    }

    fn openssl(&self, line: &str) {
        Outcome::of(
            Command::new("openssl").current_dir(self.project.root()).args(line.split_whitespace()),
        )
        .succeeds();
    }

    /// Makes `name.crt` and `name.key`, signed by `ca.crt` if there are extensions.
    fn certificate(&self, name: &str, subject: &str, extensions: Option<&str>) {
        let request =
            format!("req -new -nodes -newkey rsa:2048 -keyout {name}.key -subj /CN={subject}");
        match extensions {
            None => self.openssl(&format!("{request} -x509 -out {name}.crt")),
            Some(extensions) => {
                self.project.write("extensions", extensions);
                self.openssl(&format!("{request} -out request"));
                let file = if extensions.is_empty() { "" } else { "-extfile extensions" };
                self.openssl(&format!("x509 -req -in request -CA ca.crt -CAkey ca.key -CAcreateserial -out {name}.crt {file}"));
            }
        }
    }

    fn serve(&mut self, subject: &str, extensions: Option<&str>) {
        self.certificate("server", subject, extensions);
        for name in ["server.crt", "server.key", "ca.crt"] {
            self.install(name, &self.project.read(name));
        }
        self.install("postgresql.auto.conf", "ssl = on\nssl_ca_file = 'ca.crt'\n");
        self.reload();
    }

    fn outcome(&self, mut command: Command, variables: &[(&str, &str)]) -> Outcome {
        let home = self.project.root();
        let outcome = Outcome::of(
            command.current_dir(home).env("HOME", home).envs(variables.iter().copied()),
        );
        assert!(!outcome.text().contains("s3cr"), "a password was shown:\n{}", outcome.text());
        outcome
    }

    fn vulcanc(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Outcome {
        let mut command = vulcanc();
        command.args(["--gateway", "postgres"]).args(arguments);
        self.outcome(command, variables)
    }

    fn url(&self, user_at_host: &str, parameters: &str) -> String {
        format!("postgres://{user_at_host}:{}/postgres?{parameters}", self.server.port)
    }

    /// Asserts whether vulcanc connects, and that psql agrees.
    #[track_caller]
    fn expect(&self, connects: bool, user_at_host: &str, parameters: &str) {
        let url = self.url(user_at_host, parameters);
        let mut psql = Command::new("psql");
        psql.args(["-X", "-w", "-c", "SELECT 1", &url]);
        for outcome in [self.outcome(psql, &[]), self.vulcanc(&["status", "--url", &url], &[])] {
            assert_eq!(outcome.code == Some(0), connects, "{url}\n{}", outcome.text());
        }
    }
}

#[test]
fn each_sslmode_means_what_it_means_to_libpq() {
    let mut setup = Setup::new();
    setup.expect(true, "postgres@localhost", "sslmode=prefer");
    setup.expect(false, "postgres@localhost", "sslmode=require");

    setup.certificate("ca", "authority", None);
    setup.certificate("other", "another", None);
    setup.serve("ignored", Some("subjectAltName=DNS:localhost"));
    for (mode, with_tls, without_tls) in [
        ("disable", false, true),
        ("allow", true, true),
        ("prefer", true, true),
        ("require", true, false),
        ("verify-ca", false, false),
        ("verify-full", false, false),
        ("verify-ca&sslrootcert=ca.crt", true, false),
        ("verify-full&sslrootcert=ca.crt", true, false),
        ("verify-ca&sslrootcert=other.crt", false, false),
        ("verify-full&sslrootcert=other.crt", false, false),
        ("require&sslrootcert=other.crt", false, false),
        ("prefer&sslrootcert=other.crt", false, true),
    ] {
        setup.expect(with_tls, "with_tls@localhost", &format!("sslmode={mode}"));
        setup.expect(without_tls, "without_tls@localhost", &format!("sslmode={mode}"));
    }
    setup.expect(true, "with_tls@127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.crt");
    setup.expect(false, "with_tls@127.0.0.1", "sslmode=verify-full&sslrootcert=ca.crt");
    setup.expect(
        false,
        "with_tls@ignored",
        "hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=ca.crt",
    );
    setup.expect(true, "postgres@", &format!("host={}&sslmode=verify-full", setup.server.folder));

    for (roots, code) in [("ca.crt", 0), ("other.crt", 1)] {
        let url = setup.url("with_tls@localhost", "sslrootcert=system");
        let outcome = setup.vulcanc(&["status", "--url", &url], &[("SSL_CERT_FILE", roots)]);
        assert_eq!(outcome.code, Some(code), "{}", outcome.text());
    }

    setup.project.write("index", "");
    setup
        .project
        .write("ca.cnf", "[ca]\ndefault_ca = own\n[own]\ndatabase = index\ncrlnumber = ca.srl\n");
    let authority = "ca -config ca.cnf -md sha256 -cert ca.crt -keyfile ca.key";
    for connects in [true, false] {
        if !connects {
            setup.openssl(&format!("{authority} -revoke server.crt"));
        }
        setup.openssl(&format!("{authority} -gencrl -crldays 1 -out ca.crl"));
        setup.expect(
            connects,
            "with_tls@localhost",
            "sslmode=verify-ca&sslrootcert=ca.crt&sslcrl=ca.crl",
        );
    }

    setup.certificate("client", "with_certificate", Some(""));
    setup.expect(false, "with_certificate@localhost", "sslmode=require");
    setup.expect(true, "with_certificate@localhost", "sslcert=client.crt&sslkey=client.key");
    setup.expect(true, &format!("with_password:{ENCODED}@localhost"), "channel_binding=require");

    // The two certificates that PostgreSQL's manual shows how to make.
    setup.serve("localhost", None);
    setup.expect(true, "with_tls@localhost", "sslmode=verify-full&sslrootcert=server.crt");
    setup.expect(false, "with_tls@127.0.0.1", "sslmode=verify-full&sslrootcert=server.crt");
    setup.expect(false, "with_tls@localhost", "sslmode=verify-ca&sslrootcert=ca.crt");
    setup.serve("localhost", Some(""));
    setup.expect(true, "with_tls@localhost", "sslmode=require");
}

#[test]
fn a_password_comes_from_wherever_libpq_takes_it_and_is_never_shown() {
    let mut setup = Setup::new();
    let port = setup.server.port.to_string();
    let bare = setup.url("with_password@127.0.0.1", "");
    setup.vulcanc(&["status", "--url", &bare], &[]).fails_with(&["PGPASSWORD"]);
    setup.vulcanc(&["status", "--url", &bare], &[("PGPASSWORD", PASSWORD)]).succeeds();
    let right = setup.url(&format!("with_password:{ENCODED}@127.0.0.1"), "");
    let wrong = setup.url("with_password:s3cr-wrong@127.0.0.1", "");
    setup.vulcanc(&["run", "--url", &right, "--format", "json"], &[]).succeeds();
    setup.vulcanc(&["run", "--url", &wrong], &[]).fails_with(&["password authentication failed"]);
    let unencoded = setup.url(&format!("with_password:{PASSWORD}@127.0.0.1"), "");
    for line in [
        &["run", "--url", &unencoded][..],
        &["run", &right],
        &["run", ".", &right],
        &["run", "--jobs", &right],
    ] {
        assert_eq!(setup.vulcanc(line, &[]).code, Some(2));
    }

    let gateway = |settings: &str| {
        let connection = format!("connection: {{type: postgres, {settings}}}");
        setup.project.write(
            "config.yaml",
            format!(
                "model_defaults: {{dialect: postgres}}\ngateways:\n  postgres:\n    {connection}\n"
            ),
        );
    };
    gateway(&format!(
        "host: 127.0.0.1, port: '{port}', database: postgres, user: with_password, password: '{PASSWORD}', role: with_tls"
    ));
    setup.vulcanc(&["run"], &[("PGUSER", "nobody"), ("PGOPTIONS", "-c work_mem=9MB")]).succeeds();
    let row = setup.admin.query_one("SELECT who || ' ' || memory FROM s.m", &[]).unwrap();
    assert_eq!(row.get::<_, &str>(0), "with_tls 9MB");
    // The gateway's password is for the gateway's server alone.
    setup.vulcanc(&["status", "--url", &bare], &[]).fails_with(&["PGPASSWORD"]);

    gateway("host: '', port: ''");
    setup.project.write(
        ".pgpass",
        format!("127.0.0.1:{port}:*:with_password:{}\n", PASSWORD.replace(':', "\\:")),
    );
    let variables = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &port),
        ("PGDATABASE", "postgres"),
        ("PGUSER", "with_password"),
    ];
    for (mode, code) in [(0o644, 1), (0o600, 0)] {
        fs::set_permissions(setup.project.root().join(".pgpass"), fs::Permissions::from_mode(mode))
            .unwrap();
        assert_eq!(setup.vulcanc(&["status"], &variables).code, Some(code));
    }
}
