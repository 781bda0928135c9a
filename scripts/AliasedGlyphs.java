import java.awt.*;
import java.awt.image.BufferedImage;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;

/**
 * Writes assets/glyphs: the pinned fonts as Swing draws them, hinted and without antialiasing, for the text reader.
 * Run `java scripts/AliasedGlyphs.java` in the repository's root after a change to assets/fonts.
 *
 * Each line is a glyph, with fields separated by spaces: size, character, advance, the offsets from the origin to its
 * first column and row, then its rows as binary digits.
 */
public class AliasedGlyphs {
  static final int[] SIZES = {10, 11, 12, 13, 14, 15, 16, 17, 18, 20, 22, 24, 26, 28, 32, 36};
  static final int ORIGIN = 48;

  public static void main(String[] args) throws Exception {
    System.setProperty("java.awt.headless", "true");
    StringBuilder characters = new StringBuilder("\u00a3\u00a5\u00a9\u00b0\u20ac\u2026");
    for (char code = 0x21; code <= 0xff; code++) if (code < 0x7f || code >= 0xc0) characters.append(code);
    for (String style : "Sans Sans-Bold SansMono Serif".split(" ")) {
      Font font = Font.createFont(Font.TRUETYPE_FONT, new File("assets/fonts/DejaVu" + style + ".ttf"));
      OutputStream file = new GZIPOutputStream(new FileOutputStream("assets/glyphs/DejaVu" + style + ".txt.gz"));
      try (Writer output = new OutputStreamWriter(file, StandardCharsets.UTF_8)) {
        for (int size : SIZES)
          for (char character : characters.toString().toCharArray())
            output.write(formatGlyph(font.deriveFont((float) size), character));
      }
    }
  }

  static String formatGlyph(Font font, char character) {
    BufferedImage image = new BufferedImage(2 * ORIGIN, 2 * ORIGIN, BufferedImage.TYPE_INT_ARGB);
    Graphics2D graphics = image.createGraphics();
    graphics.setFont(font);
    graphics.drawString(String.valueOf(character), ORIGIN, ORIGIN);
    Rectangle bounds = new Rectangle(0, 0, -1, -1);
    for (int y = 0; y < image.getHeight(); y++)
      for (int x = 0; x < image.getWidth(); x++) if (image.getRGB(x, y) != 0) bounds.add(new Rectangle(x, y, 1, 1));
    int advance = graphics.getFontMetrics().charWidth(character);
    StringBuilder line = new StringBuilder(
        "%d %c %d %d %d".formatted(font.getSize(), character, advance, bounds.x - ORIGIN, bounds.y - ORIGIN));
    for (int y = bounds.y; y < bounds.y + bounds.height; y++) {
      line.append(' ');
      for (int x = bounds.x; x < bounds.x + bounds.width; x++) line.append(image.getRGB(x, y) == 0 ? '0' : '1');
    }
    return line + "\n";
  }
}
