//! Which addresses `fetch_content` may reach.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Url};

/// IANA's special-purpose ranges. IPv6 outside 2000::/3 is refused as a whole.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
    ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 3fff::/20";
const LOCAL_SUFFIXES: [&str; 5] = [".localhost", ".local", ".internal", ".lan", ".home.arpa"];

/// Whether a host may be fetched, and whether it is known to be public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Public,
    /// Named by the user, or known only to a proxy: fetched, but never told to anyone else.
    Permitted,
    Refused,
}

/// `addresses` are those of the URL's host; there are none when only a proxy can resolve it.
/// `allowed` holds names and addresses, each with an optional port, and ranges such as `10.0.0.0/8`.
pub fn reach(url: &Url, addresses: &[IpAddr], allowed: &[String]) -> Reach {
    let (name, addresses) = match url.host() {
        Some(Host::Domain(name)) => (Some(name.trim_end_matches('.')), addresses.to_vec()),
        Some(Host::Ipv4(address)) => (None, vec![address.into()]),
        Some(Host::Ipv6(address)) => (None, vec![address.into()]),
        None => return Reach::Refused,
    };
    let rules: Vec<Rule> =
        allowed.iter().filter_map(|entry| Rule::parse(entry.trim(), url.port_or_known_default())).collect();
    let is_named = rules.iter().any(|rule| matches!(rule, Rule::Name(allowed) if Some(allowed.as_str()) == name));
    let is_listed = |address: IpAddr| {
        rules.iter().any(|rule| matches!(rule, Rule::Range(range) if range.contains(&address.to_canonical())))
    };
    let looks_local =
        name.is_some_and(|name| !name.contains('.') || LOCAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)));

    if is_named {
        Reach::Permitted
    } else if addresses.is_empty() {
        if looks_local { Reach::Refused } else { Reach::Permitted }
    } else if addresses.iter().all(|&address| is_public(address)) {
        if looks_local { Reach::Permitted } else { Reach::Public }
    } else if addresses.iter().all(|&address| is_public(address) || is_listed(address)) {
        Reach::Permitted
    } else {
        Reach::Refused
    }
}

enum Rule {
    Name(String),
    Range(IpNet),
}

impl Rule {
    /// `None` if the entry is malformed or names another port.
    fn parse(entry: &str, port: Option<u16>) -> Option<Self> {
        if let Ok(range) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Some(Self::Range(range));
        }
        let host = match entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) {
            Some((host, only)) => (only.parse().ok() == port).then_some(host)?,
            None => entry,
        };
        Some(match Host::parse(host).ok()? {
            Host::Domain(name) => Self::Name(name.trim_end_matches('.').to_owned()),
            Host::Ipv4(address) => Self::Range(IpAddr::from(address).into()),
            Host::Ipv6(address) => Self::Range(IpAddr::from(address).into()),
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    static RANGES: LazyLock<Vec<IpNet>> =
        LazyLock::new(|| NOT_PUBLIC.split(' ').map(|range| range.parse().expect("valid")).collect());
    let embedded = |high: u16, low: u16| IpAddr::from(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    let destination = match address.to_canonical() {
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
            _ => address.into(),
        },
        address => address,
    };
    !RANGES.iter().any(|range| range.contains(&destination))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classify(host: &str, addresses: &str, allowed: &str) -> Reach {
        let addresses: Vec<IpAddr> = addresses.split_whitespace().map(|address| address.parse().unwrap()).collect();
        let allowed: Vec<String> = allowed.split(',').map(str::to_owned).collect();
        reach(&Url::parse(&format!("http://{host}/")).unwrap(), &addresses, &allowed)
    }

    #[test]
    fn every_spelling_of_a_private_address_is_refused() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 ①②⑦.0.0.1 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 \
            100.64.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::ffff:127.0.0.1] [::ffff:a00:1] [::10.0.0.1] [fe80::1] \
            [fd00::1] [fec0::1] [ff02::1] [64:ff9b::a00:1] [2002:7f00:1::] localhost LOCALHOST. app.localhost wiki db.internal";
        for host in hosts.split(' ') {
            assert_eq!(classify(host, "", ""), Reach::Refused, "{host}");
        }
        for host in ["172.32.0.1", "11.0.0.1", "[2600::1]", "[::ffff:11.0.0.1]", "[64:ff9b::b00:1]"] {
            assert_eq!(classify(host, "", ""), Reach::Public, "{host}");
        }
    }

    #[test]
    fn a_name_is_as_private_as_any_of_its_addresses() {
        assert_eq!(classify("a.test", "11.0.0.1", ""), Reach::Public);
        assert_eq!(classify("a.test", "11.0.0.1 10.0.0.1", ""), Reach::Refused);
        assert_eq!(classify("a.test", "", ""), Reach::Permitted);
    }

    #[test]
    fn the_allow_list_takes_names_addresses_ports_and_ranges() {
        for allowed in ["A.test", "x, a.test:81", "10.0.0.1", "10.0.0.1:81", "10.0.0.0/8"] {
            assert_eq!(classify("a.test:81", "10.0.0.1", allowed), Reach::Permitted, "{allowed}");
        }
        for allowed in ["test", "b.a.test", "a.test:80", "10.0.0.2", "a.test:x", "*"] {
            assert_eq!(classify("a.test:81", "10.0.0.1", allowed), Reach::Refused, "{allowed}");
        }
        for allowed in ["::1", "[::1]", "[::1]:80"] {
            assert_eq!(classify("[::1]", "", allowed), Reach::Permitted, "{allowed}");
        }
    }
}
