package io.tbon.perf.bench;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.util.DefaultSocketFactory;
import org.jspecify.annotations.Nullable;

/** JGroups with its stock tcp.xml, TLS 1.3, TCP_NODELAY and fixed hosts. A message's first byte says what it is. */
final class JGroupsPeer implements Peer, Receiver {
    /** Names the key store, which holds the one certificate of all hosts. */
    static final String KEYS_PROPERTY = "tbon.benchmark.keys";

    static final String KEYS_PASSWORD = "benchmark";

    private static final byte DATA = 0;
    private static final byte ECHO = 1;
    private static final byte SUM = 2;
    private static final byte ANSWER = 3;
    private static final byte DOWNLOAD = 4;
    private static final int NUMBER_BYTES = 1 + Long.BYTES;
    private static final byte[] SMALL = new byte[SMALL_BYTES];
    private static final byte[] PIECE = new byte[PIECE_BYTES];

    private final BlockingQueue<Long> answers = new LinkedBlockingQueue<>();
    private final Semaphore bytesArrived = new Semaphore(0);
    private final ExecutorService uploader = Executors.newSingleThreadExecutor();
    private final JChannel channel;
    private final int size;

    JGroupsPeer(List<String> hosts, int index) throws Exception {
        System.setProperty("java.net.preferIPv4Stack", "true");
        System.setProperty("tcp-nodelay", "true");
        System.setProperty("jgroups.tcp.port_range", "0");
        System.setProperty("jgroups.tcpping.initial_hosts", String.join("[7800],", hosts) + "[7800]");
        size = hosts.size();
        channel = new JChannel("tcp.xml");
        TP transport = channel.getProtocolStack().getTransport();
        transport.setBindAddress(InetAddress.getByName(hosts.get(index)));
        transport.disableDiagnostics(); // They would listen on a multicast address.
        transport.setSocketFactory(new DefaultSocketFactory(tlsContext()));
        // A joiner that gave up on a busy first host would form a cluster of its own, and merging takes a minute.
        GMS membership = channel.getProtocolStack().findProtocol(GMS.class);
        membership.printLocalAddress(false).setJoinTimeout(index == 0 ? 100 : 20_000);
        channel.setReceiver(this).connect("benchmark");
    }

    @Override
    public void receive(Message message) {
        ByteBuffer bytes = ByteBuffer.wrap(message.getArray(), message.getOffset(), message.getLength());
        Address sender = message.getSrc();
        switch (bytes.get()) {
            case ECHO -> send(sender, ANSWER, message.getLength(), message.getLength());
            case SUM -> send(sender, ANSWER, Term.values()[(int) bytes.getLong()].read(), NUMBER_BYTES);
            case ANSWER -> answers.add(bytes.getLong());
            case DOWNLOAD -> uploader.execute(() -> upload(sender));
            case DATA -> {
                if (message.getDest() == null) {
                    EVENTS_HEARD.incrementAndGet();
                } else {
                    bytesArrived.release(message.getLength());
                }
            }
            default -> throw new IllegalArgumentException("an unknown message");
        }
    }

    @Override
    public String invitation() {
        return "";
    }

    @Override
    public void awaitEveryone() throws InterruptedException {
        while (channel.getView().size() < size) {
            Thread.sleep(50);
        }
    }

    @Override
    public long echo() throws InterruptedException {
        send(last(), ECHO, 0, SMALL_BYTES);
        return answers.take();
    }

    @Override
    public long sum(Term term) throws InterruptedException {
        send(null, SUM, term.ordinal(), NUMBER_BYTES);
        long sum = 0;
        for (int i = 0; i < size; i++) {
            sum += answers.take();
        }
        return sum;
    }

    @Override
    public void publish() {
        send(null, SMALL);
    }

    @Override
    public long download() throws InterruptedException {
        int bytes = PIECES_A_STREAM * PIECE_BYTES;
        send(last(), DOWNLOAD, 0, NUMBER_BYTES);
        bytesArrived.acquire(bytes);
        return bytes + bytesArrived.drainPermits();
    }

    private static SSLContext tlsContext() throws IOException, GeneralSecurityException {
        char[] password = KEYS_PASSWORD.toCharArray();
        KeyStore store = KeyStore.getInstance(new File(System.getProperty(KEYS_PROPERTY)), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private Address last() {
        return channel.getView().getMembers().get(size - 1);
    }

    private void upload(Address receiver) {
        for (int i = 0; i < PIECES_A_STREAM; i++) {
            send(receiver, PIECE);
        }
    }

    private void send(@Nullable Address receiver, byte kind, long number, int length) {
        send(receiver, ByteBuffer.allocate(length).put(kind).putLong(number).array());
    }

    /** A null receiver is everyone. */
    private void send(@Nullable Address receiver, byte[] bytes) {
        try {
            channel.send(new BytesMessage(receiver, bytes));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
