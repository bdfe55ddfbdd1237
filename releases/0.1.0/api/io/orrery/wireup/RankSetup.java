package io.orrery.wireup;

@org.osgi.annotation.versioning.ProviderType
public interface RankSetup {
    @org.osgi.annotation.versioning.ProviderType
    public static interface Socket {
        public void send(byte[] bytes);
    }
    public int rank();
    public void set(String name, String value);
    public void setDefault(String name, String value);
    public RankSetup.Socket connect(String variable, java.util.function.Consumer<byte[]> receiver);
}
