use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{self, Cancellation, Job, count, guard, job};
use crate::store::StoreOptions;
use pi_stow::Error;
use pi_stow::text::page::PageRequest;
use pi_stow::text::query::MAX_QUERY_CHARS;
use pi_stow::web::address;
use pi_stow::web::brief::{self, Budget};
use pi_stow::web::extract::{self, Origin};
use pi_stow::web::fragment::Linked;
use pi_stow::web::response::{self, Source};
use pi_stow::web::{citations, clone, read};

#[napi]
pub const MAX_PAGE_MEGABYTES: u32 = (extract::MAX_PAGE_BYTES / 1_000_000) as u32;
#[napi]
pub const MAX_QUESTION_CHARS: u32 = MAX_QUERY_CHARS as u32;
#[napi]
pub const MAX_WEB_REPLY_CHARS: u32 = read::MAX_CHARS as u32;

#[napi(object)]
pub struct PageOrigin {
    /// Makes relative links absolute. Its fragment gives `section`.
    pub url: Option<String>,
    /// The `Content-Type` header. Without it the type is judged from the first bytes.
    pub content_type: Option<String>,
}

/// The part of a text that a URL's fragment points to.
#[napi(object)]
pub struct LinkedSection {
    /// Without `#`.
    pub fragment: String,
    /// Counted from 1. Both are absent if the text has no such place.
    pub first_line: Option<u32>,
    pub last_line: Option<u32>,
}

impl From<Linked> for LinkedSection {
    fn from(Linked { fragment, lines }: Linked) -> Self {
        let first_line = lines.as_ref().map(|lines| *lines.start() as u32);
        Self { fragment, first_line, last_line: lines.map(|lines| *lines.end() as u32) }
    }
}

impl From<LinkedSection> for Linked {
    fn from(LinkedSection { fragment, first_line, last_line }: LinkedSection) -> Self {
        Self { fragment, lines: first_line.zip(last_line).map(|(first, last)| first as usize..=last as usize) }
    }
}

/// Where a fragment points in Markdown or plain text. Null for one that means the top.
#[napi(ts_return_type = "Promise<LinkedSection | null>")]
pub fn find_section(text: String, fragment: String) -> AsyncTask<Job<Option<LinkedSection>>> {
    job(move || Ok(Linked::in_text(&text, &fragment).map(Into::into)))
}

#[napi(object)]
pub struct ExtractedPage {
    pub title: String,
    pub text: String,
    /// The text is not Markdown.
    pub is_plain: bool,
    /// Given if the URL has a fragment.
    pub section: Option<LinkedSection>,
}

/// Turns HTML into Markdown and passes other text through. Rejects, with the cause, what holds no text.
#[napi(ts_return_type = "Promise<ExtractedPage>")]
pub fn extract_page(
    body: String,
    origin: PageOrigin,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<ExtractedPage>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let origin = Origin { url: origin.url.as_deref(), content_type: origin.content_type.as_deref() };
        let page = extract::extract(&body, origin, &cancel)?;
        Ok(ExtractedPage {
            title: page.title,
            text: page.text,
            is_plain: page.is_plain,
            section: page.linked.map(Into::into),
        })
    })
}

/// Where the `Refresh` header or the page's `<meta>` refresh leads, if it is to be followed.
#[napi(ts_return_type = "Promise<string | null>")]
pub fn refresh_target(
    body: String,
    header: Option<String>,
    origin: PageOrigin,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<Option<String>>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let origin = Origin { url: origin.url.as_deref(), content_type: origin.content_type.as_deref() };
        Ok(extract::refresh_target(&body, header.as_deref(), origin, &cancel)?.map(String::from))
    })
}

#[napi(object)]
pub struct WebSource {
    pub text: String,
    pub title: Option<String>,
    pub url: Option<String>,
    /// The text is not Markdown.
    pub is_plain: Option<bool>,
    /// The search that found it. Its passages are ranked against this instead of the question.
    pub query: Option<String>,
    /// The place, in the call's arguments, of the query or URL that it came from.
    pub input_index: Option<u32>,
    /// A brief gives it, or with a question favours it.
    pub section: Option<LinkedSection>,
}

fn sources_of(sources: Vec<WebSource>) -> Vec<Source> {
    let converted = sources.into_iter().map(|source| Source {
        title: source.title.unwrap_or_default(),
        url: source.url.unwrap_or_default(),
        query: source.query,
        input_index: source.input_index.unwrap_or_default() as usize,
        is_plain: source.is_plain.unwrap_or_default(),
        text: source.text,
        linked: source.section.map(Into::into),
    });
    converted.collect()
}

/// Stores the sources whole and gives their `responseId`.
#[napi(ts_return_type = "Promise<string>")]
pub fn save_web_response(store: StoreOptions, sources: Vec<WebSource>) -> AsyncTask<Job<String>> {
    job(move || Ok(response::save(&store.into(), &sources_of(sources))?.to_string()))
}

#[napi(object)]
pub struct BriefOptions {
    /// Without it, a brief is the opening and an outline.
    pub question: Option<String>,
    /// Room for passages, in characters or in estimated tokens.
    pub max_characters: Option<f64>,
    pub max_tokens: Option<f64>,
}

/// The passages that bear on the question, under their headings and sources.
#[napi(ts_return_type = "Promise<string>")]
pub fn brief(
    sources: Vec<WebSource>,
    options: BriefOptions,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<String>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let sources = sources_of(sources);
        let question = given(&options.question);
        let chars = count("maxCharacters", options.max_characters)?.map(Budget::Chars);
        let budget = chars
            .or(count("maxTokens", options.max_tokens)?.map(Budget::Tokens))
            .unwrap_or(Budget::first_for(&sources, question));
        brief::brief(&sources, question, budget, &cancel)
    })
}

/// Ranked passages, fenced as untrusted, or null if there is too little text to be worth a model call.
#[napi(ts_return_type = "Promise<string | null>")]
pub fn fenced_evidence(
    sources: Vec<WebSource>,
    question: String,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<Option<String>>> {
    let cancel = Cancellation::token(cancellation);
    job(move || brief::fenced_evidence(&sources_of(sources), &question, &cancel))
}

#[napi(object)]
pub struct CheckedBrief {
    /// The model's brief with our source list, if it has no problems.
    pub text: Option<String>,
    pub problems: Vec<String>,
}

/// Checks a model's brief against the sources that it cites.
#[napi(ts_return_type = "Promise<CheckedBrief>")]
pub fn check_citations(
    output: String,
    sources: Vec<WebSource>,
    question: String,
    max_characters: u32,
) -> AsyncTask<Job<CheckedBrief>> {
    job(move || {
        Ok(match citations::check(&output, &sources_of(sources), &question, max_characters as usize) {
            Ok(text) => CheckedBrief { text: Some(text), problems: Vec::new() },
            Err(problems) => CheckedBrief { text: None, problems },
        })
    })
}

#[napi(object)]
pub struct WebReadRequest {
    pub response_id: String,
    pub source_index: Option<f64>,
    pub url_index: Option<f64>,
    pub query_index: Option<f64>,
    pub url: Option<String>,
    pub query: Option<String>,
    pub offset: Option<f64>,
    pub section: Option<String>,
    pub text_search: Option<String>,
    pub occurrence: Option<f64>,
    pub context_characters: Option<f64>,
    pub max_characters: Option<f64>,
}

/// Models fill unused parameters with empty strings.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.trim().is_empty())
}

/// One slice of a stored response.
#[napi(ts_return_type = "Promise<string>")]
pub fn read_web_response(
    store: StoreOptions,
    request: WebReadRequest,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<String>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let selection = read::Selection {
            source_index: count("sourceIndex", request.source_index)?,
            url_index: count("urlIndex", request.url_index)?,
            query_index: count("queryIndex", request.query_index)?,
            url: given(&request.url),
            query: given(&request.query),
            section: given(&request.section),
            max_chars: count("maxCharacters", request.max_characters)?.filter(|&chars| chars > 0),
        };
        let place = PageRequest {
            offset: count("offset", request.offset)?.unwrap_or(0),
            text_search: given(&request.text_search),
            occurrence: count("occurrence", request.occurrence)?,
            context_chars: count("contextCharacters", request.context_characters)?,
            ..PageRequest::default()
        };
        let sources = response::load(&store.into(), &request.response_id)?;
        cancel.check()?;
        read::read(&sources, &selection, &place, &cancel)
    })
}

#[napi(object)]
pub struct CloneFile {
    pub path: String,
    pub text: String,
    pub is_plain: bool,
}

#[napi(object)]
pub struct CloneReading {
    pub tree: String,
    pub files: Vec<CloneFile>,
}

/// The tree at `path` in a clone, and the files there that bear on the question.
#[napi(ts_return_type = "Promise<CloneReading>")]
pub fn read_clone(
    root: String,
    path: String,
    question: Option<String>,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<CloneReading>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let reading = clone::read(root.as_ref(), &path, given(&question), &cancel)?;
        let files = reading.files.into_iter().map(|file| CloneFile {
            path: file.path,
            text: file.text,
            is_plain: file.is_plain,
        });
        Ok(CloneReading { tree: reading.tree, files: files.collect() })
    })
}

#[napi(string_enum = "lowercase")]
pub enum Reach {
    Public,
    /// Named by the user, or known only to a proxy: fetched, but never told to anyone else.
    Permitted,
    Refused,
}

/// Whether a URL whose host has these addresses may be fetched, and whether it is known to be public.
#[napi]
pub fn reach_of(url: String, addresses: Vec<String>, allowed: Vec<String>) -> guard::Result<Reach> {
    guard(|| {
        let url = url.parse().map_err(|error| Error::invalid(format!("Not a valid URL: {error}.")))?;
        // An address with a zone does not parse, and is link-local.
        let Ok(addresses) = addresses.iter().map(|address| address.parse()).collect::<Result<Vec<_>, _>>() else {
            return Ok(Reach::Refused);
        };
        Ok(match address::reach(&url, &addresses, &allowed) {
            address::Reach::Public => Reach::Public,
            address::Reach::Permitted => Reach::Permitted,
            address::Reach::Refused => Reach::Refused,
        })
    })
}
