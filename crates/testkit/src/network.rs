//! What a company's network puts between a program and its servers: a proxy, and a private CA.

use std::sync::Arc;

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, rustls};

/// The whole HTTP answer for a path.
pub async fn get(address: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

pub(super) async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// Makes tunnels, to loopback only, for one user.
pub struct Proxy {
    /// With the user's name and password.
    pub url: String,
    targets: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub async fn start(password: &str) -> Self {
        let (listener, address) = listen().await;
        let this = Self { url: format!("http://me:{password}@{address}"), targets: Arc::default() };
        let targets = Arc::clone(&this.targets);
        let login = fake_aws::base64_of(format!("me:{password}").as_bytes());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(tunnel(client, login.clone(), Arc::clone(&targets)));
            }
        });
        this
    }

    pub fn has_reached(&self, url: &str) -> bool {
        self.targets.lock().iter().any(|target| url.ends_with(target))
    }
}

async fn tunnel(client: TcpStream, login: String, targets: Arc<Mutex<Vec<String>>>) -> Option<()> {
    let mut client = BufReader::new(client);
    let mut head = String::new();
    while client.read_line(&mut head).await.ok()? > "\r\n".len() {}
    let target = head.strip_prefix("CONNECT ")?.split(' ').next()?;
    if !head.contains(&login) || !target.starts_with("127.0.0.1:") {
        return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await.ok();
    }
    targets.lock().push(target.to_owned());
    let mut server = TcpStream::connect(target).await.ok()?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
    copy_bidirectional(&mut client, &mut server).await.ok().map(drop)
}

/// TLS in front of a plain server, with a certificate from a CA of its own.
pub struct PrivateTls {
    pub url: String,
    /// The CA's certificate, as PEM.
    pub authority: String,
}

impl PrivateTls {
    pub async fn in_front_of(url: &str) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "A private CA");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let names = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        let chain = vec![names.signed_by(&key, &authority).unwrap().into()];
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider);
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(chain, key.serialize_der().try_into().unwrap());
        let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));

        let (listener, address) = listen().await;
        let target = url.trim_start_matches("http://").to_owned();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (handshake, target) = (acceptor.accept(client), target.clone());
                tokio::spawn(async move {
                    let mut client = handshake.await?;
                    copy_bidirectional(&mut client, &mut TcpStream::connect(target).await?).await
                });
            }
        });
        Self { url: format!("https://{address}"), authority: authority.pem() }
    }
}
