//! Sits between the servers and the API server, to count, delay or freeze their watches, and to delay or lose gets.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum_server::accept::NoDelayAcceptor;
use futures::StreamExt;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::ApiClient;
use super::process::loopback_listener;
use super::waiting::Background;

const MAX_DELAYED_EVENTS: usize = 4096;

pub struct WatchProxy {
    pub(super) url: String,
    shared: Arc<Shared>,
    _server: Background,
}

struct Shared {
    upstream: kube::Client,
    frozen: watch::Sender<bool>,
    watch_lag: watch::Sender<Duration>,
    round_trip: watch::Sender<Duration>,
    watches: Mutex<Vec<String>>,
    /// The path of the next get that will never be answered.
    doomed: watch::Sender<Option<String>>,
}

impl WatchProxy {
    /// `upstream` carries no credentials: each request brings its own.
    pub(super) fn start(upstream: &ApiClient) -> Result<Self> {
        let shared = Arc::new(Shared {
            upstream: upstream.kube(),
            frozen: watch::Sender::new(false),
            watch_lag: watch::Sender::default(),
            round_trip: watch::Sender::default(),
            watches: Mutex::default(),
            doomed: watch::Sender::new(None),
        });
        let listener = loopback_listener()?;
        let url = format!("http://{}", listener.local_addr()?);
        let app = Router::new().fallback(handle).with_state(shared.clone());
        let server = axum_server::from_tcp(listener)?.acceptor(NoDelayAcceptor::new()).serve(app.into_make_service());
        Ok(Self { url, shared, _server: Background::spawn("the watch proxy", async { Ok(server.await?) }) })
    }

    /// Holds back every watch's events. The connections stay open, and gets still work.
    pub fn freeze(&self) {
        self.shared.frozen.send_replace(true);
    }

    pub fn thaw(&self) {
        self.shared.frozen.send_replace(false);
    }

    /// Delivers each later watch event this long after the API server sent it.
    pub fn set_watch_lag(&self, lag: Duration) {
        self.shared.watch_lag.send_replace(lag);
    }

    /// Adds this much to each request, and half of it to each watch event.
    pub fn set_round_trip(&self, round_trip: Duration) {
        self.shared.round_trip.send_replace(round_trip);
        self.set_watch_lag(round_trip / 2);
    }

    /// The next get of this path will never be answered. The future ends when that get has come.
    pub fn lose_next_get(&self, path: &str) -> impl Future<Output = Result<()>> + use<> {
        self.shared.doomed.send_replace(Some(path.to_owned()));
        let mut doomed = self.shared.doomed.subscribe();
        async move { Ok(doomed.wait_for(Option::is_none).await.map(drop)?) }
    }

    /// The path and query of every watch opened so far.
    pub async fn watches_opened(&self) -> Vec<String> {
        self.shared.watches.lock().await.clone()
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let response = forward(&shared, request).await;
    response.unwrap_or_else(|error| (StatusCode::BAD_GATEWAY, format!("{error:#}")).into_response())
}

async fn forward(shared: &Shared, request: Request) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    head.headers.remove(header::HOST);
    if shared.doomed.send_if_modified(|doomed| doomed.take_if(|path| path == head.uri.path()).is_some()) {
        return std::future::pending().await;
    }
    let query = head.uri.query().unwrap_or_default();
    let is_watch = query.split('&').any(|parameter| parameter == "watch=true");
    if is_watch {
        shared.watches.lock().await.push(head.uri.to_string());
    }
    let request = Request::from_parts(head, to_bytes(body, usize::MAX).await?.into());
    let (round_trip, received) = (*shared.round_trip.borrow(), Instant::now());
    if !round_trip.is_zero() {
        sleep(round_trip / 2).await;
    }
    let sent = Instant::now();
    let response = shared.upstream.send(request).await?.map(Body::new);
    if !is_watch {
        if !round_trip.is_zero() {
            // Timers round up, so the second half makes up for the first.
            sleep(round_trip.saturating_sub(sent - received)).await;
        }
        return Ok(response);
    }
    let (frozen, lag) = (shared.frozen.subscribe(), shared.watch_lag.subscribe());
    Ok(response.map(|events| {
        let delayed = events.into_data_stream().map(move |event| {
            let (mut frozen, due) =
                (frozen.clone(), Some(*lag.borrow()).filter(|lag| !lag.is_zero()).map(|lag| Instant::now() + lag));
            async move {
                if let Some(due) = due {
                    sleep_until(due).await;
                }
                // An error means that the proxy has stopped.
                let _ = frozen.wait_for(|frozen| !frozen).await;
                event
            }
        });
        Body::from_stream(delayed.buffered(MAX_DELAYED_EVENTS))
    }))
}
