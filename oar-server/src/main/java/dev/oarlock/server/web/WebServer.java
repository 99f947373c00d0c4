package dev.oarlock.server.web;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.config.WebSettings;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.link.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** REST, the page and the metrics, on the JDK's own HTTP server. Nothing but the socket is set up before a request. */
public final class WebServer implements AutoCloseable {
    /** In the server's directory. It tells scripts where to go, and the next server which port to ask for. */
    private static final String URL_FILE = "web.url";

    private static final int MOST_AT_ONCE = 128;

    /** The database has few connections, and commands must get some too. */
    private final Semaphore working = new Semaphore(4, true);

    private final SchedulerService service;

    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MOST_AT_ONCE, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads.named("web"));
    private final @Nullable HttpServer http;
    private @Nullable HttpRouter router;

    public WebServer(SchedulerService service) throws IOException {
        this.service = service;

        this.http = service.settings().web().enabled() ? listen(service.settings()) : null;
        if (http != null) {

            http.createContext("/", this::handle);
            http.setExecutor(threads);
            http.start();
            Files.writeString(service.settings().directory().resolve(URL_FILE), ownUrl(http, () -> "127.0.0.1") + "\n");
        }
    }

    private static HttpServer listen(Settings settings) throws IOException {
        // A client that stalls holds a thread, so it is dropped. These are read once, by the first server of a JVM.
        System.setProperty("sun.net.httpserver.maxReqTime", "30");
        System.setProperty("sun.net.httpserver.maxRspTime", "120");
        System.setProperty("sun.net.httpserver.nodelay", "true");
        Address address = settings.web().address();
        try {
            return bind(settings, address != null ? address.resolve() : loopback(usualPort(settings)));
        } catch (SocketException e) {
            if (address != null) {
                throw Refusal.wrongState(
                        "cannot listen on " + address + ": " + e.getMessage() + "; choose another web_address");
            }
            return bind(settings, loopback(0));
        }
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** A personal cluster keeps the port that it had, so that an open page outlives a restart. */
    private static int usualPort(Settings settings) throws IOException {
        Path file = settings.directory().resolve(URL_FILE);
        Matcher port = Pattern.compile(":([1-5]?\\d{4})\n").matcher(Files.exists(file) ? Files.readString(file) : "");
        return !settings.personal() ? WebSettings.PORT : port.find() ? Integer.parseInt(port.group(1)) : 0;
    }

    private static HttpServer bind(Settings settings, InetSocketAddress address) throws IOException {
        if (settings.web().keystore().isEmpty()) {
            return HttpServer.create(address, 0);
        }
        HttpsConfigurator tls = WebTls.of(settings);
        HttpsServer server = HttpsServer.create(address, 0);
        server.setHttpsConfigurator(tls);
        return server;
    }

    /** A server that listens on every address goes by the name that is supplied. */
    private String ownUrl(HttpServer server, Supplier<String> anyHost) {
        Address named = service.settings().web().address();
        InetSocketAddress bound = server.getAddress();
        String host =
                named == null ? "127.0.0.1" : bound.getAddress().isAnyLocalAddress() ? anyHost.get() : named.host();
        return (server instanceof HttpsServer ? "https://" : "http://") + new Address(host, bound.getPort());
    }

    /** What users open, with no slash at its end. */
    public String url() {
        if (http == null) {
            throw Refusal.wrongState("this cluster has \"web = no\" in its settings; ask its administrator");
        }
        return service.settings().web().url().isEmpty()
                ? ownUrl(http, WebServer::hostName)
                : service.settings().web().url();
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException e) {
            throw Refusal.malformed("this host's name does not resolve; set web_url to the address that users reach");
        }
    }

    synchronized HttpRouter router() {
        if (router == null) {
            List<Route> routes = new ArrayList<>(new JobRoutes(service).routes());
            routes.addAll(new ClusterRoutes(service).routes());
            routes.addAll(new CallerRoutes(service).routes());
            routes.addAll(new OarRoutes(service).routes());
            routes.add(Route.get("/metrics", call -> PrometheusScrape.scrape(service, call.hasToken()))
                    .open());
            routes.add(Route.get("/api/v1/openapi.json", call -> StaticFiles.openApi())
                    .open());
            router = new HttpRouter(service, routes);
        }
        return router;
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            answer(exchange).send(exchange);
        }
    }

    /** A change waits for its body and for the controller, and the health route must answer under any load. */
    private Reply answer(HttpExchange exchange) {
        if (!exchange.getRequestMethod().matches("GET|HEAD")
                || "/health".equals(exchange.getRequestURI().getPath())) {
            return router().answer(exchange);
        }
        working.acquireUninterruptibly();
        try {
            return router().answer(exchange);
        } finally {
            working.release();
        }
    }

    /** Its threads are not interrupted, since H2 closes a file that an interrupted thread uses. */
    @Override
    public void close() {
        if (http != null) {
            http.stop(0);
        }
        threads.shutdown();
    }
}
